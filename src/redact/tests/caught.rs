//! Credentials that must be masked. `§` stands for the secret.

use super::*;

const PASSWORDS: &[&str] = &[
    "spring.datasource.password=§",
    "jdbc:mysql://db/x?user=a&password=§&ssl=true",
    "define( 'DB_PASSWORD', '§' );",
    "$config['smtp_pass'] = '§';",
    "- name: DB_PASSWORD\n  value: \"§\"",
    "variable \"db_password\" {\n  default = \"§\"\n}",
    "requirepass §",
    "Use `§` as the password.",
    r#"run(["mysql", "-u", "root", "-p§"])"#,
    "Uid=sa;Pwd={§};",
    "Temporary password generated for root@localhost: §",
    "CREATE USER app WITH PASSWORD '§';",
    "ALTER USER 'r'@'%' IDENTIFIED BY '§';",
    r#"#define WIFI_PASSWORD "§""#,
    r#"get(url, auth=("admin", "§"))"#,
    r#"new NetworkCredential("svc", "§")"#,
    ":password => '§'",
    "redis-cli -h cache -a § ping",
    "mongosh -u root -p § admin",
    "mysqldump -uroot -p§ shop",
    "az login -u app \\\n  -p § --tenant t",
    r#"curl --user "ci:§" https://a.test"#,
    "kubectl create secret generic db --from-literal=dsn=§",
    "helm install a b --set auth.rootPassword=§,x=1",
    "keytool -list -storepass § -keystore a.jks",
    "openssl pkcs12 -export -passout pass:§",
    "htpasswd -bc users ann §",
    "sqlplus scott/§@orcl",
    r#"echo "§" | sudo -S ls"#,
    "echo § | sudo -k --stdin ls",
    "sudo -u root -S ls <<< '§'",
    "sudo -kS ls 2>&1 <<<§; ls",
    "sudo -S ls <<EOF\n§\nEOF",
    r#"docker login --password-stdin <<< "§""#,
    "echo app:§ | chpasswd",
    r#"ConvertTo-SecureString "§" -AsPlainText"#,
    "amqps://app:§@mq.test/v",
    r#""url": "https:\/\/app:§@a.test""#,
    r#"dsn := "app:§@tcp(db:3306)/x""#,
    "db.test:5432:shop:app:§",
    "my password is § btw",
    "Password for the db: §",
    "**Password:** `§`",
    "| password | § |",
    "login: admin / §",
    "服务器的密码是§，别告诉别人",
    "账号admin 密码 §",
    "<Password>§</Password>",
    "<key>Password</key>\n<string>§</string>",
    "{Host:db Password:§ Port:1}",
    "await page.fill('#password', '§')",
    "${DB_PASSWORD:-§}",
    r#""out": "ok\nPASSWORD=§\n""#,
    r"\u001b[36mpassword\u001b[0m: \u001b[33m§\u001b[0m",
    "  7	  pwd: §",
    "user,password,role\nann,§,admin",
    "| User | Password |\n|---|---|\n| ann | § |",
    " id | password\n----+---------\n  1 | §",
    " id | password\n----+---------\n  1 |\t§\t\n",
    "     1\tuser,password\n     2\tann,§",
    "jdbc:oracle:thin:scott/§@db.test:1521/x",
    r#"DriverManager.getConnection(url, "app", "§");"#,
    r#"mysqli_connect("db", "root", "§", "shop");"#,
    r#"btoa("ann:§")"#,
    "anytool -u ann -p § sync",
    "xfreerdp /u:ann /p:§ /v:host",
    "etcdctl --user root:§ get a",
    "curl -fsSLu ann:§ a.test",
    "net user ann § /add",
    "mc alias set s3 https://s3.test ann §",
    "poetry config http-basic.corp ann §",
    "echo § | kinit ann",
    "echo § | docker secret create db -",
    "snmpwalk -v2c -c § host",
    "<name>db.password</name>\n<value>§</value>",
    "password = \"\"\"\n§\n\"\"\"",
    "%7B%22password%22%3A%22§%22%7D",
    "mot de passe : §",
    "Contraseña: §",
    "Пароль: §",
    r#"WiFi.begin("Home", "§");"#,
    "비밀번호: §",
];

const TOKENS: &[&str] = &[
    "ENV NPM_TOKEN §",
    r#"apiKey := "§""#,
    r#"static SIGNING_KEY: &[u8] = b"§";"#,
    r#"let token = String::from("§");"#,
    "API_KEY =\n    \"§\"",
    r#"os.environ["DD_API_KEY"] = "§""#,
    r#"getenv("APP_SECRET", "§")"#,
    "process.env.JWT_SECRET || '§'",
    r#"req.Header.Set("X-Auth-Token", "§")"#,
    "set -gx WEATHER_KEY §",
    r#"gh secret set DEPLOY --body "§""#,
    "cargo login §",
    "PRIVATE-TOKEN: §",
    "Proxy-Authorization: Negotiate §",
    "curl -b 'theme=dark; s=§' a.test",
    "cookie: a=1; connect.sid=§",
    "https://a.test/c?sv=2022&sig=§&se=1",
    "https://a.test/cb?code=§&state=x",
    "https://discord.com/api/webhooks/123456789012345678/§",
    "https://mainnet.infura.io/v3/§",
    "https://§:x-oauth-basic@git.test/a",
    "Use API key § for the sandbox.",
    "Your new token:\n\n  §\n",
    "API密钥：§",
    "secret: |\n  §\n  §\n",
    r#"{"kty":"EC","d":"§"}"#,
    "data:\n  dsn: §\nkind: Secret\n",
    "acme_live_§",
    "Client secret (shown once): §",
    r#"["--api-key", "§"]"#,
    r#"jwt.sign(claims, "§")"#,
    r#"createHmac("sha256", "§")"#,
    r#"Fernet(b"§")"#,
    "NAME   TOKEN\nci     §",
    "https://a.test/reset-password/§",
    "https://a.test/weather?q=oslo&appid=§",
    ".a.test\tTRUE\t/\tTRUE\t0\tsid\t§",
    r#"Cookie: a=1; b="§""#,
    "Basic §",
    "vault operator unseal §",
];

pub(super) fn templates() -> impl Iterator<Item = &'static str> {
    PASSWORDS.iter().chain(TOKENS).copied()
}

#[test]
fn a_value_is_found_by_what_stands_around_it() {
    for mut fake in (0..10).map(Fake::new) {
        for (templates, secret) in [(PASSWORDS, fake.password()), (TOKENS, fake.token(32))] {
            templates.iter().for_each(|text| assert_masked(&text.replace('§', &secret), &secret));
        }
    }
}

#[test]
fn a_password_may_be_words_or_hold_symbols() {
    for (text, secret) in [
        ("password: §", "swordfish"),
        ("POSTGRES_PASSWORD: §", "shop"),
        ("psk=\"§\"", "correct horse battery staple"),
        ("DB_PASSWORD=§", "$Xk9(v#2;Lm&q"),
        ("password = '§'", "a1 b2,c3;d4)"),
        ("postgres://app:§@db/shop", "p@s/w0rd#1"),
        ("the password is §.", "hunter2"),
        ("DB_PASSWORD=§", r#"Kq7"Vb2Xw9Lm\Zr4Jt8Qp"#),
        ("ADMIN_PASSWORD=§", "Ed3q4yb"),
        ("SIM_PIN=§", "804417"),
        ("the password is \"§\"", "amber lantern river42"),
        ("char password[32] = \"§\";", "amber-lantern42"),
        ("数据库密码（生产）：§", "amber-lantern42"),
        ("│ password │ § │", "amber-lantern42"),
        ("MAIL_PASSWORD=§", "qzvk wjxh bnfd ptgm"),
    ] {
        assert_masked(&text.replace('§', secret), secret);
    }
}

#[test]
fn a_token_is_found_by_its_shape_in_any_surroundings() {
    let mut fake = Fake::new(1);
    let tokens = [
        ["sk", "-ant-api03-", &fake.token(95)].concat(),
        ["AK", "IA", &fake.pick("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16)].concat(),
        ["shp", "at_", &fake.pick(HEX, 32)].concat(),
        [&fake.pick(HEX, 32), "-us", "14"].concat(),
        ["np", "g_", &fake.token(12)].concat(),
        ["ml", "sn.", &fake.pick(HEX, 64)].concat(),
        ["At", "zr|", &fake.token(90)].concat(),
        [&fake.token(14), ".atlas", "v1.", &fake.token(67)].concat(),
        ["MT", &fake.token(24), ".", &fake.token(6), ".", &fake.token(38)].concat(),
        ["ey", "J", &fake.token(30), ".ey", "J", &fake.token(60), ".", &fake.token(43)].concat(),
    ];
    for text in ["§", "用§推送", "+§", "a%3D§%26b", r"one\n§\ntwo", "\x1b[1m§\x1b[0m", "/v1/§/x."]
    {
        tokens.iter().for_each(|token| assert_masked(&text.replace('§', token), token));
    }
}

#[test]
fn hex_digits_are_a_key_where_the_text_says_so() {
    let key = Fake::new(4).pick(HEX, 32);
    for text in [
        "Incorrect API key provided: §.",
        "here is my key: §",
        "try §.q8ZrL2mXv0TkWb7J",
        "我的key是§",
        r#"Authorization: Digest username="ann", response="§""#,
        "-----BEGIN OpenVPN Static key V1-----\n§\n§\n",
    ] {
        assert_masked(&text.replace('§', &key), &key);
    }
}

#[test]
fn an_aws_secret_is_found_beside_its_key_id() {
    let mut fake = Fake::new(2);
    let (id, secret) = (fake.token(16).to_uppercase(), fake.token(40));
    assert_masked(&["AK", "IA", &id, ",", &secret].concat(), &secret);
}

#[test]
fn a_private_key_is_found_in_any_wrapping_and_with_an_end_cut_off() {
    let mut fake = Fake::new(3);
    let body = [fake.token(64), fake.token(64), fake.token(64), fake.token(10) + "=="];
    let marker = |word| format!("-----{word} PRIVATE {}-----", "KEY");
    let lines = [&[marker("BEGIN")], &body[..], &[marker("END")]].concat();
    let wrappings =
        ["§\n", "§\r\n", "§ ", r"§\n", r"§\\n", "+§\n", "-§\n", "  \"§\\n\" +\n", "a.pem:7:§\n"];
    for wrapping in wrappings {
        for part in [&lines[..], &lines[1..], &lines[..4]] {
            let text: String = part.iter().map(|line| wrapping.replace('§', line)).collect();
            body.iter().for_each(|line| assert_masked(&text, line));
        }
    }
    let added = lines.iter().map(|line| format!("+{line}\n")).collect::<String>();
    assert_eq!(
        redact(&added),
        format!("+{}\n+«redacted:private-key-1»\n+{}\n", lines[0], lines[5])
    );
    assert_masked(&["MIIEpA", "IBAAKCAQEA", &body[0], "\n", &body[1]].concat(), &body[1]);
}

#[test]
fn peoples_addresses_are_masked() {
    assert_eq!(
        redact("Author: Ann <ann.lee+git@mail.example.co.uk>, or ask bo@seaview-inn.com."),
        "Author: Ann <«redacted:email-1»>, or ask «redacted:email-2»."
    );
}

#[test]
fn a_saved_browser_session_is_known_by_its_form() {
    let value = Fake::new(4).token(24);
    for form in [
        r#"{"cookies": [{"name": "a]", "value": "en"}, {"name": "sid", "value": "§"}]}"#,
        "+  \"localStorage\": [\n+    {\n+      \"name\": \"u\",\n+      \"value\": \"{\\\"t\\\":[\\\"§\\\"]}\"",
        r#"[{"domain": "a.test", "httpOnly": true, "name": "sid", "value": "§"}]"#,
        "[{'name': 'sid', 'value': '§', 'httpOnly': False}]",
        r#"{\"cookies\":[{\"name\":\"sid\",\"value\":\"§\"}]}"#,
    ] {
        assert_masked(&form.replace('§', &value), &value);
    }
    let beside = format!(r#"{{"cookies": [{{"value": "dark-theme-on"}}], "value": "{value}"}}"#);
    assert_eq!(redact(&beside), beside);
}

#[test]
fn a_hash_in_a_table_of_accounts_is_masked() {
    let hash = Fake::new(5).token(43);
    assert_masked(&format!("root:$y$j9T${hash}:19000:0:99999:7:::"), &hash);
}
