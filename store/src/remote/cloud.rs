//! Remotes on S3-compatible storage and on HTTP servers.

use super::{Fetched, Shelf};
use futures_util::TryStreamExt;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::http::HttpBuilder;
use object_store::path::Path;
use object_store::{ClientConfigKey, ClientOptions, ObjectStore, ObjectStoreExt, RetryConfig};
use std::error::Error;
use std::time::Duration;
use tokio::runtime::Runtime;
use url::Url;

/// Set to `true`, it lets S3 credentials come from the role of the machine or the container.
const USE_ROLE: &str = "TREECERT_S3_ROLE";

pub(super) struct Cloud {
    runtime: Runtime,
    client: Box<dyn ObjectStore>,
    prefix: Path,
    /// Plain HTTP can neither list nor write.
    is_bucket: bool,
    secrets: Secrets,
}

/// Texts that must not reach a message, though a server or a library may quote them.
#[derive(Default)]
struct Secrets(Vec<String>);

impl Secrets {
    fn add_from(&mut self, url: &Url) {
        let query = url.query_pairs().map(|(_, value)| value.into_owned());
        self.0.extend([url.query(), url.password(), Some(url.username())].into_iter().flatten().map(String::from));
        self.0.extend(query);
    }

    /// The innermost cause, since the outer ones quote the whole URL.
    fn describe(&self, error: &dyn Error) -> String {
        let innermost = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
        let mut text = innermost.to_string();
        for secret in self.0.iter().filter(|secret| !secret.is_empty()) {
            text = text.replace(secret, "***");
        }
        // A server's answer follows its status. Of that, only S3's error code is worth a line.
        let code = text.split_once("<Code>").and_then(|(_, rest)| rest.split_once('<')).map_or("", |(code, _)| code);
        let status = text.split(['<', '\n']).next().unwrap_or_default();
        format!("{status}{code}").trim_end_matches([':', ' ']).chars().take(200).collect()
    }
}

/// An unreachable remote must cost a moment, where the library would try for three minutes.
fn retries() -> RetryConfig {
    RetryConfig { max_retries: 2, retry_timeout: Duration::from_secs(4), ..RetryConfig::default() }
}

/// A large pack may take long, but a server that says nothing may not.
const TIMEOUTS: [(ClientConfigKey, &str); 3] =
    [(ClientConfigKey::ConnectTimeout, "5s"), (ClientConfigKey::ReadTimeout, "15s"), (ClientConfigKey::Timeout, "10m")];

fn bucket(name: &str, secrets: &mut Secrets) -> Result<AmazonS3, Box<dyn Error>> {
    let mut builder = AmazonS3Builder::from_env().with_bucket_name(name).with_retry(retries()).with_allow_http(true);
    let value = |key| builder.get_config_value(&key).filter(|value| !value.is_empty());
    let keys = [Key::AccessKeyId, Key::SecretAccessKey, Key::Token].map(value);
    secrets.0.extend(keys.iter().flatten().cloned());
    for endpoint in [Key::Endpoint, Key::S3Endpoint].map(value).into_iter().flatten() {
        secrets.add_from(&Url::parse(&endpoint).map_err(|cause| format!("the endpoint is no URL: {cause}"))?);
    }
    if value(Key::SkipSignature).as_deref() == Some("true") {
        // With keys of any kind, the library builds no client for the instance-metadata address.
        builder = builder.with_access_key_id("").with_secret_access_key("");
    } else if (keys[0].is_none() || keys[1].is_none()) && std::env::var(USE_ROLE).as_deref() != Ok("true") {
        return Err(format!(
            "no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, AWS_SKIP_SIGNATURE=true for a public \
             bucket, or {USE_ROLE}=true for this machine's role"
        )
        .into());
    }
    Ok(TIMEOUTS
        .into_iter()
        .fold(builder, |builder, (key, time)| builder.with_config(Key::Client(key), time))
        .build()?)
}

fn client(url: &Url, secrets: &mut Secrets) -> Result<(Box<dyn ObjectStore>, Path), Box<dyn Error>> {
    // ring builds with a C compiler alone. This fails only if the host program has chosen a provider already.
    #[allow(deprecated)]
    let _ = rustls::crypto::ring::default_provider().install_default();
    if url.scheme() == "s3" {
        let client = bucket(url.host_str().ok_or("it names no bucket")?, secrets)?;
        return Ok((Box::new(client), Path::from_url_path(url.path())?));
    }
    let options = ClientOptions::new().with_allow_http(true);
    let options = TIMEOUTS.into_iter().fold(options, |options, (key, time)| options.with_config(key, time));
    let builder = HttpBuilder::new().with_url(url.as_str()).with_retry(retries()).with_client_options(options);
    Ok((Box::new(builder.build()?), Path::default()))
}

impl Cloud {
    pub(super) fn open(address: &str) -> Result<Cloud, String> {
        let url = Url::parse(address).map_err(|cause| format!("it is no URL: {cause}"))?;
        let mut secrets = Secrets::default();
        secrets.add_from(&url);
        let (client, prefix) = client(&url, &mut secrets).map_err(|error| secrets.describe(&*error))?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|cause| cause.to_string())?;
        Ok(Cloud { runtime, client, prefix, is_bucket: url.scheme() == "s3", secrets })
    }

    fn path(&self, name: &str) -> Path {
        self.prefix.parts().chain(name.split('/').map(Into::into)).collect()
    }

    fn run<T>(&self, request: impl Future<Output = object_store::Result<T>>) -> Result<T, String> {
        self.runtime.block_on(request).map_err(|error| self.secrets.describe(&error))
    }
}

impl Shelf for Cloud {
    fn prepare(&self, _folder: &str) -> Result<(), String> {
        if self.is_bucket { Ok(()) } else { Err("HTTP is read-only; push to the folder or bucket behind it".into()) }
    }

    fn list(&self, folder: &str) -> Result<Option<Vec<(String, String)>>, String> {
        if !self.is_bucket {
            return Ok(None);
        }
        let files = self.client.list(Some(&self.path(folder))).map_ok(|file| {
            let stamp = format!("{} {} {:?}", file.size, file.last_modified, file.e_tag);
            (file.location.filename().unwrap_or_default().to_owned(), stamp)
        });
        self.run(files.try_collect()).map(Some)
    }

    fn get(&self, name: &str, limit: u64) -> Result<Fetched, String> {
        self.run(async {
            let mut chunks = match self.client.get(&self.path(name)).await {
                Err(object_store::Error::NotFound { .. }) => return Ok(Fetched::Absent),
                Ok(found) if found.meta.size > limit => return Ok(Fetched::Oversized),
                found => found?.into_stream(),
            };
            let mut bytes = Vec::new();
            while let Some(chunk) = chunks.try_next().await? {
                bytes.extend_from_slice(&chunk);
                if bytes.len() as u64 > limit {
                    return Ok(Fetched::Oversized);
                }
            }
            Ok(Fetched::Bytes(bytes))
        })
    }

    fn put(&self, name: &str, bytes: Vec<u8>) -> Result<(), String> {
        self.run(self.client.put(&self.path(name), bytes.into())).map(drop)
    }
}
