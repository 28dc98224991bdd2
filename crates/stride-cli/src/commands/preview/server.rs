//! The web server of `preview`. It listens on loopback, and serves three things from memory.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;

/// The port that is tried first, so that a page left open finds a server that was started again.
const USUAL_PORT: u16 = 7411;
const LONGEST_REQUEST: u64 = 64 << 10;
/// How long a browser may take over its request.
const PATIENCE: Duration = Duration::from_secs(15);

/// A server that runs until the process ends.
pub(super) struct Server {
    pub(super) address: SocketAddr,
    page: String,
    latest: Mutex<Latest>,
}

struct Latest {
    status: PageEvent,
    /// The last good result.
    model: Option<Arc<str>>,
}

/// What each page keeps asking for.
#[derive(Default, Serialize)]
struct PageEvent {
    /// Its whole path, by which a page tells that a server which was started again shows another file.
    file: String,
    /// A digest of the last good result.
    revision: Option<String>,
    working: bool,
    error: String,
    warnings: String,
}

impl Server {
    pub(super) fn start(port: Option<u16>, page: String, file: String) -> io::Result<Arc<Self>> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind)?;
        let latest =
            Mutex::new(Latest { status: PageEvent { file, working: true, ..PageEvent::default() }, model: None });
        let server = Arc::new(Self { address: listener.local_addr()?, page, latest });
        let shared = Arc::clone(&server);
        std::thread::Builder::new().spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = Arc::clone(&shared);
                // A browser that has left, or that gets no thread, simply asks again.
                let _ = std::thread::Builder::new().spawn(move || server.answer(stream));
            }
        })?;
        Ok(server)
    }

    /// Has every open page say that a new model is on its way.
    pub(super) fn begin(&self) {
        self.latest().status.working = true;
    }

    /// Has every open page show a new model, or the error that stands in its way.
    pub(super) fn publish(&self, model: Result<String, String>, warnings: String) {
        let digest = |model: &String| format!("{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(model));
        let revision = model.as_ref().ok().map(digest);
        let Latest { status, model: shown } = &mut *self.latest();
        (status.working, status.warnings) = (false, warnings);
        match model {
            Ok(model) => (status.revision, status.error, *shown) = (revision, String::new(), Some(model.into())),
            Err(error) => status.error = error,
        }
    }

    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        let lines = BufReader::new(Read::take(&stream, LONGEST_REQUEST)).lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let mut words = head.first().into_iter().flat_map(|line| line.split([' ', '?']));
        let news = serde_json::to_string(&self.latest().status)?;
        let model = self.latest().model.clone();
        let (status, media_type, body) = match (words.next(), words.next(), &model) {
            _ if !is_addressed_to_loopback(&head) => {
                ("403 Forbidden", "text/plain", "use the address that stride printed\n")
            }
            (Some("GET"), Some("/"), _) => ("200 OK", "text/html", self.page.as_str()),
            (Some("GET"), Some("/model.json"), Some(model)) => ("200 OK", "application/json", &**model),
            (Some("GET"), Some("/status.json"), _) => ("200 OK", "application/json", news.as_str()),
            (Some("GET"), ..) => ("404 Not Found", "text/plain", "not found\n"),
            _ => ("405 Method Not Allowed", "text/plain", "only GET is served\n"),
        };
        let head = format!("{}Content-Length: {}\r\n\r\n", headers(status, media_type), body.len());
        stream.write_all(head.as_bytes())?;
        stream.write_all(body.as_bytes())
    }

    fn latest(&self) -> MutexGuard<'_, Latest> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn headers(status: &str, media_type: &str) -> String {
    format!(
        "HTTP/1.1 {status}\r\nContent-Type: {media_type}; charset=utf-8\r\nCache-Control: no-store\r\n\
         X-Content-Type-Options: nosniff\r\nConnection: close\r\n"
    )
}

/// A web site can point its own name at loopback, and so read this server as if it were its own. Its requests still
/// carry that name. Any port will do, since an SSH tunnel may change it.
fn is_addressed_to_loopback(head: &[String]) -> bool {
    let mut fields = head.iter().skip(1).filter_map(|line| line.split_once(':'));
    fields.find(|(name, _)| name.eq_ignore_ascii_case("host")).is_some_and(|(_, host)| {
        let host = host.trim().to_ascii_lowercase();
        let name =
            host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(&*host, |(name, _)| name);
        ["127.0.0.1", "localhost", "[::1]"].contains(&name)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn request(server: &Server, line: &str, host: &str) -> BufReader<TcpStream> {
        let mut stream = TcpStream::connect(server.address).unwrap();
        stream.write_all(format!("{line} HTTP/1.1\r\nhost: {host}\r\n\r\n").as_bytes()).unwrap();
        BufReader::new(stream)
    }

    /// The status code and the body.
    fn ask(server: &Server, line: &str, host: &str) -> (u16, String) {
        let answer = io::read_to_string(request(server, line, host)).unwrap();
        (answer[9..12].parse().unwrap(), answer.split_once("\r\n\r\n").unwrap().1.into())
    }

    #[test]
    fn only_the_page_is_served_and_only_to_loopback() {
        let server = Server::start(Some(0), "the page".into(), String::new()).unwrap();
        assert_eq!(server.address.ip(), Ipv4Addr::LOCALHOST);
        for host in ["127.0.0.1:80", "LOCALHOST", "[::1]:7411"] {
            assert_eq!(ask(&server, "GET /?again", host), (200, "the page".into()));
        }
        for host in ["localhost.invalid:80", "127.0.0.1.invalid", ""] {
            assert_eq!(ask(&server, "GET /", host).0, 403);
        }
        let codes = ["GET /Cargo.toml", "GET /model.json", "POST /", ""].map(|line| ask(&server, line, "localhost").0);
        assert_eq!(codes, [404, 404, 405, 405]);
    }

    #[test]
    fn an_error_is_announced_and_the_last_good_model_stays() {
        let server = Server::start(Some(0), String::new(), "a.stride".into()).unwrap();
        let status =
            || serde_json::from_str::<serde_json::Value>(&ask(&server, "GET /status.json", "localhost").1).unwrap();
        assert_eq!(
            status(),
            json!({ "file": "a.stride", "revision": null, "working": true, "error": "", "warnings": "" })
        );
        server.publish(Ok("first".into()), "odd".into());
        let first = status();
        assert_eq!((&first["working"], &first["warnings"]), (&json!(false), &json!("odd")));

        server.publish(Err("two\nlines".into()), String::new());
        assert_eq!((&status()["revision"], &status()["error"]), (&first["revision"], &json!("two\nlines")));
        assert_eq!(ask(&server, "GET /model.json", "localhost").1, "first");

        server.publish(Ok("second".into()), String::new());
        assert!(status()["revision"] != first["revision"] && status()["error"] == "");
        assert_eq!(ask(&server, "GET /model.json", "localhost").1, "second");
    }
}
