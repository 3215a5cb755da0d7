//! Tokens that their shape gives away, wherever they stand.

use Alphabet::{Alphanumeric, Base64, Dotted, Hex, UpperCase, UrlSafe};

#[derive(Clone, Copy)]
pub(super) enum Alphabet {
    Hex,
    /// Capitals and digits.
    UpperCase,
    Alphanumeric,
    /// Letters, digits, `-` and `_`.
    UrlSafe,
    /// As `UrlSafe`, with `.` and `~`.
    Dotted,
    /// As `UrlSafe`, with `+`, `/` and `=`.
    Base64,
}

impl Alphabet {
    pub(super) fn has(self, byte: u8) -> bool {
        match self {
            Hex => byte.is_ascii_hexdigit(),
            UpperCase => byte.is_ascii_uppercase() || byte.is_ascii_digit(),
            Alphanumeric => byte.is_ascii_alphanumeric(),
            UrlSafe => byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'),
            Dotted => UrlSafe.has(byte) || matches!(byte, b'.' | b'~'),
            Base64 => UrlSafe.has(byte) || matches!(byte, b'+' | b'/' | b'='),
        }
    }
}

pub(super) struct Shape {
    pub kind: &'static str,
    /// The fixed part of the token: one of these, separated by spaces.
    pub marks: &'static str,
    pub alphabet: Alphabet,
    /// The fewest characters before the mark; 0 if it is a prefix.
    pub before: usize,
    /// The fewest characters after it. Where the mark is telling, this allows for a cut token.
    pub after: usize,
}

const fn prefix(
    kind: &'static str,
    marks: &'static str,
    alphabet: Alphabet,
    after: usize,
) -> Shape {
    Shape { kind, marks, alphabet, before: 0, after }
}

const fn infix(
    kind: &'static str,
    before: usize,
    marks: &'static str,
    alphabet: Alphabet,
    after: usize,
) -> Shape {
    Shape { kind, marks, alphabet, before, after }
}

pub(super) const AWS_KEY_ID: &str = "aws-key-id";

/// Of two marks that both fit, the longer one is tried first.
pub(super) const SHAPES: &[Shape] = &[
    // Models and data
    prefix("anthropic-key", "sk-ant-", UrlSafe, 20),
    prefix("openai-key", "sk-proj- sk-svcacct- sk-admin-", UrlSafe, 20),
    prefix("openrouter-key", "sk-or-", UrlSafe, 20),
    prefix("api-key", "sk- sk_", UrlSafe, 24),
    prefix("huggingface-token", "hf_ api_org_", Alphanumeric, 30),
    prefix("groq-key", "gsk_", Alphanumeric, 30),
    prefix("xai-key", "xai-", Alphanumeric, 30),
    prefix("perplexity-key", "pplx-", Alphanumeric, 30),
    prefix("replicate-token", "r8_", Alphanumeric, 30),
    prefix("cerebras-key", "csk-", Alphanumeric, 40),
    prefix("fireworks-key", "fw_", Alphanumeric, 22),
    prefix("together-key", "tgp_v1_", UrlSafe, 30),
    prefix("nvidia-key", "nvapi-", UrlSafe, 30),
    prefix("langsmith-key", "lsv2_pt_ lsv2_sk_", UrlSafe, 30),
    prefix("pinecone-key", "pcsk_", UrlSafe, 30),
    prefix("tavily-key", "tvly-", UrlSafe, 24),
    prefix("firecrawl-key", "fc-", Hex, 32),
    prefix("voyage-key", "pa-", UrlSafe, 43),
    prefix("jina-key", "jina_", UrlSafe, 40),
    prefix("llamacloud-key", "llx-", Alphanumeric, 40),
    prefix("anyscale-key", "esecret_", Alphanumeric, 24),
    prefix("wandb-key", "wandb_v1_", UrlSafe, 30),
    prefix("databricks-token", "dapi dose", Hex, 32),
    // Clouds and hosting
    prefix(AWS_KEY_ID, "AKIA ASIA ABIA ACCA", UpperCase, 16),
    prefix("aws-token", "IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz ABSK bedrock-api-key-", Base64, 60),
    prefix("google-key", "AIza", UrlSafe, 30),
    prefix("google-token", "ya29. 1//0 4/0A AQ.Ab", Dotted, 30),
    prefix("google-secret", "GOCSPX-", UrlSafe, 20),
    infix("firebase-key", 8, ":APA91b", UrlSafe, 60),
    infix("azure-secret", 3, "7Q~ 8Q~ 9Q~", Dotted, 30),
    infix("azure-key", 30, "JQQJ99", Alphanumeric, 16),
    infix("azure-key", 30, "+ASt +ACR +ASb +AEh AzCa AzFu AzSe ACDb", Base64, 5),
    prefix("alibaba-key-id", "LTAI", Alphanumeric, 16),
    prefix("volcengine-key-id", "AKLT", Alphanumeric, 36),
    prefix("tencent-key-id", "AKID", Alphanumeric, 32),
    prefix("yandex-key", "AQVN y0_ y0__", UrlSafe, 35),
    prefix("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", Hex, 30),
    prefix("cloudflare-token", "cfut_ cfat_ cfk_", Alphanumeric, 30),
    prefix("cloudflare-key", "v1.0-", UrlSafe, 96),
    prefix("heroku-token", "HRKU-", UrlSafe, 30),
    prefix("fly-token", "fo1_ fm1a_ fm1r_ fm2_", Base64, 40),
    prefix("netlify-token", "nfp_ nfc_ nfo_ nfu_ nfb_", Alphanumeric, 30),
    prefix("vercel-token", "vcp_ vci_ vca_ vcr_ vck_ vercel_blob_rw_", UrlSafe, 24),
    prefix("render-key", "rnd_", Alphanumeric, 24),
    prefix("supabase-key", "sbp_ sb_secret_", UrlSafe, 24),
    prefix("planetscale-token", "pscale_tkn_ pscale_pw_ pscale_oauth_", Dotted, 24),
    prefix("neon-key", "napi_", Alphanumeric, 48),
    prefix("aiven-password", "AVNS_", UrlSafe, 15),
    prefix("tailscale-key", "tskey-", UrlSafe, 20),
    prefix("openshift-token", "sha256~", UrlSafe, 40),
    prefix("k3s-token", "::server: ::node:", Hex, 32),
    prefix("nats-seed", "SUA SAA SOA", UpperCase, 55),
    prefix("inngest-key", "signkey-", UrlSafe, 64),
    prefix("launchdarkly-key", "sdk-", UrlSafe, 36),
    prefix("pulumi-token", "pul-", Hex, 40),
    infix("terraform-token", 10, ".atlasv1.", UrlSafe, 40),
    // Secret stores
    prefix("vault-token", "hvs. hvb. hvr.", UrlSafe, 20),
    prefix("doppler-token", "dp.pt. dp.st. dp.ct. dp.sa. dp.scim. dp.audit.", Dotted, 30),
    prefix("onepassword-token", "ops_eyJ", Base64, 40),
    prefix("onepassword-key", "A3-", UrlSafe, 36),
    prefix("age-key", "AGE-SECRET-KEY-1", UpperCase, 30),
    prefix("laravel-key", "base64:", Base64, 43),
    // Code, packages and CI
    prefix("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", Alphanumeric, 16),
    prefix("github-token", "github_pat_", UrlSafe, 20),
    prefix("gitlab-token", "glpat- gldt- glrt- glptt- glcbt- glft- glimt- gloas-", Dotted, 18),
    prefix("gitlab-token", "glsoat- glagent- glffct- GR1348941", Dotted, 18),
    prefix("atlassian-token", "ATATT3 ATCTT3 ATBB BBDC-", Base64, 24),
    prefix("npm-token", "npm_", Alphanumeric, 30),
    prefix("pypi-token", "pypi-AgE", UrlSafe, 30),
    prefix("crates-token", "cio", Alphanumeric, 32),
    prefix("rubygems-key", "rubygems_", Hex, 40),
    prefix("nuget-key", "oy2", Alphanumeric, 43),
    prefix("clojars-token", "CLOJARS_", Alphanumeric, 40),
    prefix("docker-token", "dckr_pat_ dckr_oat_", UrlSafe, 20),
    prefix("docker-token", "SWMTKN-1-", UrlSafe, 40),
    prefix("artifactory-token", "AKCp cmVmd", Alphanumeric, 50),
    prefix("circleci-token", "CCIPAT_ CCIPRJ_", UrlSafe, 30),
    prefix("buildkite-token", "bkua_ bkct_ bkaa_", Dotted, 30),
    prefix("harness-token", "pat. sat.", Dotted, 66),
    prefix("sonar-token", "squ_ sqp_ sqa_", Hex, 40),
    prefix("sourcegraph-token", "sgp_", UrlSafe, 40),
    prefix("postman-key", "PMAK- PMAT-", UrlSafe, 24),
    prefix("snyk-token", "snyk_uat. snyk_sat.", Dotted, 40),
    prefix("octopus-key", "API-", UpperCase, 26),
    prefix("wakatime-key", "waka_", UrlSafe, 36),
    prefix("prefect-key", "pnu_ pnb_", Alphanumeric, 30),
    // Monitoring
    prefix("sentry-token", "sntrys_ sntryu_ sntrya_", Base64, 30),
    prefix("grafana-token", "glsa_ glc_ eyJrIjoi", Base64, 30),
    prefix("newrelic-key", "NRAK- NRII- NRIQ- NRAA-", UrlSafe, 24),
    prefix("dynatrace-token", "dt0c01. dt0s01. dt0s16.", Dotted, 40),
    prefix("honeycomb-key", "hcaik_ hcxik_ hcamk_", Alphanumeric, 50),
    prefix("axiom-token", "xaat- xapt-", UrlSafe, 36),
    prefix("posthog-key", "phx_ phs_", Alphanumeric, 30),
    // Messages and documents
    prefix(
        "slack-token",
        "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxd- xoxe- xoxe. xapp-",
        Dotted,
        18,
    ),
    infix("telegram-token", 8, ":AA", UrlSafe, 30),
    prefix("sendgrid-key", "SG.", Dotted, 40),
    prefix("twilio-key", "SK", Hex, 32),
    prefix("mailgun-key", "key-", Alphanumeric, 32),
    infix("mailchimp-key", 32, "-us", Hex, 1),
    prefix("brevo-key", "xkeysib- xsmtpsib-", UrlSafe, 40),
    prefix("mailersend-token", "mlsn.", Hex, 60),
    prefix("resend-key", "re_", UrlSafe, 30),
    prefix("notion-token", "ntn_ secret_", Alphanumeric, 40),
    prefix("linear-key", "lin_api_ lin_oauth_", Alphanumeric, 30),
    prefix("airtable-token", "pat", Dotted, 79),
    prefix("figma-token", "figd_ figu_", UrlSafe, 30),
    prefix("dropbox-token", "sl.", Dotted, 90),
    prefix("hubspot-token", "pat-na1- pat-na2- pat-eu1-", UrlSafe, 30),
    prefix("contentful-token", "CFPAT-", UrlSafe, 30),
    prefix("typeform-token", "tfp_", UrlSafe, 40),
    prefix("readme-key", "rdme_", Alphanumeric, 40),
    prefix("facebook-token", "EAA", Alphanumeric, 90),
    prefix("frameio-token", "fio-u-", UrlSafe, 40),
    infix("maxmind-key", 30, "_mmk", UrlSafe, 0),
    prefix("adobe-secret", "p8e-", UrlSafe, 30),
    // Payments and shops
    prefix("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_", Alphanumeric, 16),
    prefix("woocommerce-secret", "cs_", Hex, 40),
    prefix("webhook-secret", "whsec_", Base64, 20),
    prefix("shopify-token", "shpat_ shpca_ shppa_ shpss_", Hex, 30),
    prefix("square-token", "sq0atp- sq0csp-", UrlSafe, 20),
    prefix("square-token", "EAAA", UrlSafe, 60),
    prefix("mercadopago-token", "APP_USR-", UrlSafe, 60),
    prefix("plaid-token", "access-production- access-development- access-sandbox-", UrlSafe, 36),
    prefix("flutterwave-key", "FLWSECK- FLWSECK_TEST-", UrlSafe, 12),
    prefix("easypost-key", "EZAK EZTK", Alphanumeric, 50),
    prefix("shippo-token", "shippo_live_ shippo_test_", Hex, 40),
    prefix("duffel-token", "duffel_live_ duffel_test_", UrlSafe, 40),
    // Signed tokens
    prefix("jwt", "eyJhbGci eyJ0eXAi eyJraWQi eyJlbmMi", Dotted, 30),
    prefix("jwt", "ZXlKaGJHY2 ZXlKMGVYQW", Base64, 40),
    infix("jwt", 8, ".eyJ", Dotted, 16),
    prefix("mapbox-token", "sk.eyJ tk.eyJ", Dotted, 30),
    prefix("paseto", "v2.local. v3.local. v4.local. v2.public. v4.public.", Dotted, 40),
];
