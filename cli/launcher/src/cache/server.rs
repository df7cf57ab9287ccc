//! Talking to the HTTP server that `KERF_REMOTE_CACHE` names.
//!
//! No message here holds the URL or the words of the client library, since they may hold a password.

use std::io::Read;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;
use std::{env, io};

use ureq::http::{HeaderValue, Request, StatusCode, Uri, header, request};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use super::entry::MAGIC;
use super::key::{Digest, digest};
use crate::naming::reason;

const URL_VARIABLE: &str = "KERF_REMOTE_CACHE";
const TOKEN_VARIABLE: &str = "KERF_REMOTE_TOKEN";
/// No job gets these, and no key holds them.
pub(crate) const SECRET_VARIABLES: [&str; 2] = [URL_VARIABLE, TOKEN_VARIABLE];

pub(super) const CONNECTIONS: usize = 32;
/// The most that all connections together may have in memory.
const MOST_IN_FLIGHT: u64 = 2 << 30;
const CHUNK: u64 = 1 << 20;
/// It only ends a thread that nobody waits for any more.
const LONGEST_REQUEST: Duration = Duration::from_secs(600);

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Read,
    Write,
}

impl Direction {
    pub fn participle(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write => "written",
        }
    }
}

pub(super) struct Server {
    agent: Agent,
    /// It ends in a slash.
    url: String,
    authorization: Option<HeaderValue>,
    in_flight: AtomicU64,
}

fn variable(name: &str) -> Result<Option<String>, String> {
    match env::var(name) {
        Ok(value) => Ok(Some(value.trim().to_owned()).filter(|value| !value.is_empty())),
        Err(env::VarError::NotPresent) => Ok(None),
        Err(env::VarError::NotUnicode(_)) => Err(format!("{name} is not Unicode")),
    }
}

impl Server {
    pub fn from_environment() -> Result<Option<Self>, String> {
        let Some(url) = variable(URL_VARIABLE)? else { return Ok(None) };
        Self::new(&url, variable(TOKEN_VARIABLE)?.as_deref()).map(Some)
    }

    fn new(url: &str, token: Option<&str>) -> Result<Self, String> {
        let malformed = || format!("{URL_VARIABLE} is not like https://HOST/FOLDER");
        let uri: Uri = url.parse().map_err(|_| malformed())?;
        let (scheme, authority) = uri.scheme_str().zip(uri.authority()).ok_or_else(malformed)?;
        if !["http", "https"].contains(&scheme) || url.contains(['?', '#']) {
            return Err(malformed());
        }
        let host = authority.host().trim_matches(['[', ']']);
        let is_this_machine = host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        let has_secret = token.is_some() || authority.as_str().contains('@');
        if has_secret && scheme == "http" && !is_this_machine {
            return Err("a token or password is sent only over https".into());
        }
        let authorization = token.map(|token| HeaderValue::try_from(format!("Bearer {token}")));
        let authorization =
            authorization.transpose().map_err(|_| format!("{TOKEN_VARIABLE} is not one line"))?;

        #[expect(
            deprecated,
            reason = "the provider with post-quantum ciphers takes minutes to build"
        )]
        let ciphers = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(ciphers));
        // A redirect could lead the token to another host.
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(Proxy::try_from_env().filter(|_| !is_this_machine))
            .max_redirects(0)
            .http_status_as_error(false)
            .max_idle_connections(CONNECTIONS)
            .max_idle_connections_per_host(CONNECTIONS)
            .timeout_global(Some(LONGEST_REQUEST))
            .user_agent(concat!("kerf/", env!("CARGO_PKG_VERSION")));
        let url = format!("{scheme}://{authority}{}/", uri.path().trim_end_matches('/'));
        Ok(Self { agent: config.build().into(), url, authorization, in_flight: AtomicU64::new(0) })
    }

    /// The key under which the folder notes a pause.
    pub fn pause_key(&self, direction: Direction) -> Digest {
        digest("kerf pause", [&self.url, direction.participle()])
    }

    /// The name is a hash of the key. The server never learns the key, which the checksum covers, so
    /// it cannot make up an entry.
    fn request(&self, method: &str, key: Digest) -> request::Builder {
        let name = blake3::Hash::from(digest("kerf remote name", [key])).to_hex();
        let request = Request::builder().method(method).uri(format!("{}v1-{name}", self.url));
        self.authorization
            .iter()
            .fold(request, |request, value| request.header(header::AUTHORIZATION, value))
    }

    /// `None` if the server has no such entry. The download stops once it is no longer wanted.
    pub fn get(
        &self,
        key: Digest,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<Option<Vec<u8>>, String> {
        let (status, body) = self.exchange(|| self.request("GET", key).body(()), is_wanted)?;
        match status {
            StatusCode::OK => Ok(Some(body)),
            StatusCode::NOT_FOUND => Ok(None),
            _ => Err(format!("it answers GET with {status}")),
        }
    }

    pub fn put(&self, key: Digest, entry: &[u8]) -> Result<(), String> {
        let (status, _) = self.exchange(|| self.request("PUT", key).body(entry), &|| false)?;
        if status.is_success() { Ok(()) } else { Err(format!("it answers PUT with {status}")) }
    }

    fn exchange<B: ureq::AsSendBody>(
        &self,
        request: impl Fn() -> Result<Request<B>, ureq::http::Error>,
        is_wanted: &dyn Fn() -> bool,
    ) -> Result<(StatusCode, Vec<u8>), String> {
        let attempt = || -> Result<_, ureq::Error> {
            let mut response = self.agent.run(request()?)?;
            let body = self.read_entry(response.body_mut().as_reader(), is_wanted)?;
            Ok((response.status(), body))
        };
        // A server may close an idle connection just as it is used again.
        let outcome = match attempt() {
            Err(ureq::Error::Io(error)) if is_cut_off(&error) => attempt(),
            outcome => outcome,
        };
        outcome.map_err(|error| match error {
            ureq::Error::Io(error) => reason(&error),
            ureq::Error::Rustls(error) => error.to_string(),
            ureq::Error::HostNotFound => "its host is unknown".into(),
            _ => "the request failed".into(),
        })
    }

    /// Of anything but an entry it reads only the start, which for a short page is all.
    fn read_entry(&self, mut body: impl Read, is_wanted: &dyn Fn() -> bool) -> io::Result<Vec<u8>> {
        let (mut bytes, mut reserved) = (Vec::new(), 0);
        let outcome = loop {
            reserved += CHUNK;
            if self.in_flight.fetch_add(CHUNK, Ordering::Relaxed) >= MOST_IN_FLIGHT {
                break Err(io::Error::other("it sends over 2 GiB at once"));
            }
            match (&mut body).take(CHUNK).read_to_end(&mut bytes) {
                Ok(count) if count as u64 == CHUNK && bytes.starts_with(MAGIC) && is_wanted() => {}
                ended => break ended,
            }
        };
        self.in_flight.fetch_sub(reserved, Ordering::Relaxed);
        outcome.map(|_| bytes)
    }
}

fn is_cut_off(error: &io::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
    matches!(error.kind(), BrokenPipe | ConnectionReset | UnexpectedEof)
}

#[cfg(test)]
mod tests {
    use super::Server;

    #[test]
    fn a_secret_goes_only_where_nobody_can_listen() {
        let is_taken = |url, token| Server::new(url, token).is_ok();
        assert!(is_taken("http://cache.example/kerf", None));
        assert!(is_taken("HTTPS://cache.example", Some("t")));
        assert!(is_taken("http://[::1]:80/", Some("t")));
        assert!(!is_taken("http://cache.example/kerf", Some("t")));
        assert!(!is_taken("http://me:word@cache.example/kerf", None));
        assert!(!is_taken("cache.example/kerf", None));
    }
}
