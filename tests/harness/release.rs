//! A release of pw, packed as the workflow packs it and served on loopback as GitHub would serve it.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::desk::Desk;
use super::http::Exchange;

const PACK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/pack-release");
const LATEST: &str = "/owner/pw/releases/latest/download";

pub struct Release {
    pub repository: String,
    /// Of its files.
    pub address: String,
    pub archive: PathBuf,
    cuts_archives: Arc<AtomicBool>,
}

impl Release {
    pub fn of(desk: &Desk, binary: &Path) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = format!("http://{}", listener.local_addr().unwrap());
        let (address, folder) = (format!("{site}{LATEST}"), desk.root.join("release"));
        let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" };
        let target = format!("{}-{system}", std::env::consts::ARCH);
        let mut pack = desk.command(PACK);
        pack.arg("archive").arg(&folder).args(["v9.0.0", &target]).arg(binary);
        desk.output(&mut pack).success();
        desk.output(desk.command(PACK).arg("finish").arg(&folder).arg(&address)).success();

        let archive = folder.join(format!("pw-v9.0.0-{target}.tar.gz"));
        let cuts_archives = Arc::new(AtomicBool::new(false));
        let cuts = cuts_archives.clone();
        std::thread::spawn(move || {
            for exchange in listener.incoming().flatten().flat_map(Exchange::read) {
                serve(exchange, &folder, cuts.load(Ordering::SeqCst)).ok();
            }
        });
        Self { repository: format!("{site}/owner/pw"), address, archive, cuts_archives }
    }

    pub fn cut_downloads(&self) {
        self.cuts_archives.store(true, Ordering::SeqCst);
    }
}

fn serve(exchange: Exchange, folder: &Path, cuts_archives: bool) -> std::io::Result<()> {
    let name = exchange.path.strip_prefix(LATEST).unwrap_or_default().trim_start_matches('/').to_owned();
    match fs::read(folder.join(&name)) {
        Ok(file) if cuts_archives && name.ends_with(".tar.gz") => exchange.send_file(&file, file.len() / 2),
        Ok(file) => exchange.send_file(&file, file.len()),
        Err(_) => exchange.respond(404, "text/plain", &[], ""),
    }
}
