//! Text that a reviewer needs to read, and that only looks like a secret.

use super::*;

pub(super) const HARMLESS: &[&str] = &[
    r#"password = getpass.getpass("Password: ")"#,
    "const token = await getToken(req);",
    "secret: Secret<String>,",
    r#"token := r.Header.Get("X-Token")"#,
    "password: z.string().min(8),",
    "apiKey: config.openai.apiKey,",
    r#""password": "Password must be at least 8 characters""#,
    "--- PASS: TestLogin2FA (0.01s)",
    "PASS src/auth/token.test.ts (5.2 s)",
    "tokens: 12345 in, 678 out",
    "PWD=/home/dev/app2",
    "password_min_length = 12",
    "secretKeyRef:\n  name: db-creds\n  key: password",
    "key: ${{ runner.os }}-node-${{ hashFiles('**/lock') }}",
    "<li key={item.id}>",
    "password: !vault |",
    "password = var.db_password",
    "PASSWORD=%DB_PASS%",
    r#"token: "{{ vault_token }}""#,
    "credentials: 'same-origin'",
    "Authorization: Bearer <token>",
    "redis://localhost:6379/0",
    "postgres://user:password@localhost/db",
    r#"@pytest.fixture(scope="session")"#,
    "background: url(icon@2x.png)",
    "npm i @types/node@20.1.0 react@latest",
    "scp a.tgz deploy@build.seaview-inn.com:/srv",
    "y = x@w.T",
    "ssh -i key.pem admin@host.seaview-inn.com",
    r#"secret "db-creds-v2" created"#,
    r#"Password authentication failed for user "app""#,
    "Enter password: ",
    "password reset link sent to user42",
    "The token is valid for 3600s",
    "API key is missing; set OPENAI_API_KEY",
    r#"tokenizer = AutoTokenizer.from_pretrained("gpt2")"#,
    r#"eos_token = "<|endoftext|>""#,
    r#"pad_token: "[PAD]""#,
    "SyntaxError: Unexpected token < in JSON at position 0",
    "usage: login [-p PASSWORD] [--token TOKEN]",
    "--password string   Password for the registry",
    "unzip -p a.zip b.txt",
    "docker run -p 5432:5432 postgres:16",
    "mysql --port=3306 -P3306",
    r#"curl -u "$USER:$PASS" a.test"#,
    "author: Jane2024",
    "passed=12 failed=0",
    "bypass_cache=true",
    r#""brew:1password" = "latest""#,
    "AUTH_PROVIDER=auth0",
    "SECRET_NAME=prod/app/db2",
    "private_key_path: /etc/ssl/k1.pem",
    r#"TOKEN_RE = re.compile(r"[A-Za-z0-9]{32}")"#,
    "密码：至少8位",
    "令牌已过期，请重新登录",
    "密码使用SHA256加密",
    r#"const PASSWORD_RESET = "auth/PASSWORD_RESET";"#,
    r#"RESET_PASSWORD = "reset_password""#,
    "password: this.form.value.password2,",
    "secret = base64.b64decode(raw)",
    r#"key = "ctrl+shift+F12""#,
    "sk-learn-pipeline-for-text-classification-v2",
    "passwd: files systemd",
    "signature: (a: u32) -> Vec<u8>",
    "primary_key=True",
    "arn:aws:secretsmanager:eu-west-1:1:secret:db-Xq7ZkP",
    "#define GPCT_SINGLE_PW 0x0100",
    "mngr->getKey = xmlSecKeysMngrGetKey;",
    r#"Win32_Security_Authorization = ["Win32_Security"]"#,
    r#"the columns identified by "aOrderBy""#,
    "`vault-plugin-auth-jwt` v0.13.2-0.20221012184020-28cc68ee722b",
    "password: PasswordInput2,",
    "private_key: Ed25519PrivateKey",
    "gh auth login -p https",
    "access_token: str | None = None",
    r#"api_key = "sk-...""#,
    "password: Optional[SecretStr] = None",
    "pub const USE_OWF_PASSWORD: u32 = 2048u32;",
    r#"FieldJksPassword = "jks_password""#,
    "credentials = <<GCPCREDS",
    r#"Win32_Security_Credentials = ["Win32_Security"]"#,
    "openssl req -x509 -keyout localhost.key",
    r#"url = "a?password=" + pw + "&user=" + name"#,
    "sqlserver://sa:${{ secrets.SA_PASSWORD }}@db:1433",
    "Co-Authored-By: Bot <noreply@seaview-inn.com>",
    "PublicKeyToken=b03f5f7f11d50a3a",
    ".env: No such file\n.env:3: bad line\ncredentials:include\n.env.example:1:A=b",
    "LED_PIN=GPIO17",
    "name,password\nann,<password>\nbo,required",
    "mkdir -p Release2024 && docker build -t Shop2024 .",
    "net user ann /delete",
    r#"createHmac("sha256", secret)"#,
    "Ciphers aes128-gcm@openssh.com",
    r#"+@app.route("/")"#,
    "kind: ConfigMap\ndata:\n  level: debug\n---\nkind: Secret\ntype: Opaque",
];

#[test]
fn code_references_labels_and_blanks_stay() {
    for text in HARMLESS {
        assert_eq!(redact(text), *text);
    }
}

#[test]
fn hashes_ids_and_public_keys_stay() {
    let hex = [
        "ETag: \"§\"",
        "client_id = \"§\"",
        "cache_key=§",
        "key: linux-cargo-§",
        "msg_§",
        "token_sha: §",
        "checksum/secret: §",
        "The secret was removed in: §",
        "token_id,user\n§,ann",
    ];
    let mixed = [
        "pk_live_§",
        "DRIVE_FOLDER=§",
        "https://a.test/document/d/§/edit",
        "example.com/auth v0.23.0 h1:§=",
        "sha512-§/Pw+§==",
        "«redacted:github-token-1» for §",
        r#"{"token": null, "request_id": "§"}"#,
        "\"nextPageToken\": \"§\"",
        "public_key: §",
        "password_hash = '$2b$12$§'",
        "a.py,sha256=ab-fw_§,160",
    ];
    for mut fake in (0..10).map(Fake::new) {
        for (templates, id) in [(&hex[..], fake.pick(HEX, 40)), (&mixed[..], fake.token(40))] {
            for text in templates.iter().map(|text| text.replace('§', &id)) {
                assert_eq!(redact(&text), text);
            }
        }
    }
}

#[test]
fn addresses_at_reserved_domains_are_nobodys() {
    let text = "a@example.com B@Mail.EXAMPLE.org c@example.net. d@inn.test e@x.example f@x.invalid";
    assert_eq!(redact(text), text);
    assert_eq!(redact("a@counterexample.com"), "«redacted:email-1»");
    assert_eq!(redact("a@example.com.au"), "«redacted:email-1»");
}
