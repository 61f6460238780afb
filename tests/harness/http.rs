//! As much HTTP as Claude Code needs: one request to a connection, with a body of known length.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

pub struct Exchange {
    stream: TcpStream,
    /// Without the query.
    pub path: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl Exchange {
    pub fn read(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        let mut reader = BufReader::new(&stream);
        let mut lines = reader.by_ref().lines();
        let start = lines.next().ok_or(ErrorKind::UnexpectedEof)??;
        let path = start.split([' ', '?']).nth(1).ok_or(ErrorKind::InvalidData)?.to_owned();
        let mut headers = HashMap::new();
        for line in lines {
            let line = line?;
            let Some((name, value)) = line.split_once(':') else { break };
            headers.insert(name.to_ascii_lowercase(), value.trim().to_owned());
        }
        let length = headers.get("content-length").and_then(|length| length.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        reader.read_exact(&mut body)?;
        let body = String::from_utf8(body).map_err(io::Error::other)?;
        Ok(Self { stream, path, headers, body })
    }

    /// Waits a moment, and fails if the client has hung up.
    pub fn linger(&self) -> io::Result<()> {
        self.stream.set_read_timeout(Some(Duration::from_millis(10)))?;
        match (&self.stream).read(&mut [0]) {
            Ok(0) => Err(ErrorKind::ConnectionAborted.into()),
            Err(error) if error.kind() == ErrorKind::ConnectionReset => Err(error),
            _ => Ok(()),
        }
    }

    pub fn respond(mut self, status: u16, kind: &str, headers: &[(String, String)], body: &str) -> io::Result<()> {
        let mut text = format!("HTTP/1.1 {status} Scripted\r\nconnection: close\r\ncontent-type: {kind}\r\n");
        for (name, value) in headers {
            text += &format!("{name}: {value}\r\n");
        }
        text += &format!("content-length: {}\r\n\r\n{body}", body.len());
        self.stream.write_all(text.as_bytes())
    }

    /// Promises all of a file, and hangs up after `sent` bytes of it.
    pub fn send_file(mut self, file: &[u8], sent: usize) -> io::Result<()> {
        write!(self.stream, "HTTP/1.1 200 Scripted\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", file.len())?;
        self.stream.write_all(&file[..sent])
    }
}
