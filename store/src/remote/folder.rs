//! A remote that is a folder.

use super::{Fetched, Shelf};
use crate::packs::write_atomically;
use std::fs;
use std::io::{self, Read};
use std::path::PathBuf;

pub(super) struct Folder(pub(super) PathBuf);

impl Folder {
    fn files(&self, folder: &str) -> io::Result<Vec<(String, String)>> {
        // A folder that is not there is unreachable; one that nothing was pushed to is empty.
        fs::read_dir(&self.0)?;
        if !self.0.join(folder).exists() {
            return Ok(Vec::new());
        }
        let mut files = Vec::new();
        for file in fs::read_dir(self.0.join(folder))? {
            // Another writer's draft may go away meanwhile.
            let file = file?;
            if let Ok(found) = file.metadata() {
                let stamp = format!("{} {:?}", found.len(), found.modified()?);
                files.push((file.file_name().to_string_lossy().into(), stamp));
            }
        }
        Ok(files)
    }

    fn read(&self, name: &str, limit: u64) -> io::Result<Fetched> {
        let path = self.0.join(name);
        let size = match fs::metadata(&path) {
            Ok(found) if found.is_file() => found.len(),
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
            _ => return Ok(Fetched::Absent),
        };
        if size > limit {
            return Ok(Fetched::Oversized);
        }
        let mut bytes = Vec::with_capacity(size as usize);
        fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
        Ok(Fetched::Bytes(bytes))
    }
}

impl Shelf for Folder {
    fn prepare(&self, folder: &str) -> Result<(), String> {
        fs::create_dir_all(self.0.join(folder)).map_err(|cause| cause.to_string())
    }

    fn list(&self, folder: &str) -> Result<Option<Vec<(String, String)>>, String> {
        self.files(folder).map(Some).map_err(|cause| cause.to_string())
    }

    fn get(&self, name: &str, limit: u64) -> Result<Fetched, String> {
        Ok(self.read(name, limit).unwrap_or_else(|cause| Fetched::Unreadable(cause.to_string())))
    }

    fn put(&self, name: &str, bytes: Vec<u8>) -> Result<(), String> {
        write_atomically(&self.0.join(name), &bytes).map_err(|cause| format!("{name}: {cause}"))
    }
}
