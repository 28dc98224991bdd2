//! A `.usdz` file, which is a zip archive whose first layer is its root.

use std::io::{Cursor, Read};
use std::rc::Rc;

use stride_host::{Error, Result};
use zip::ZipArchive;

use crate::budget::UsdBudget;
use crate::fault;

pub(super) struct Package {
    /// Its own path, for messages.
    pub(super) label: String,
    archive: ZipArchive<Cursor<Rc<[u8]>>>,
}

impl Package {
    pub(super) const MAGIC: &[u8] = b"PK";

    /// The package, with the name and the content of the layer `inner`, or else of its root.
    pub(super) fn open(
        label: String,
        bytes: &[u8],
        inner: Option<&str>,
        budget: &UsdBudget,
    ) -> Result<(Self, String, Vec<u8>)> {
        budget.spend(bytes.len(), 1)?;
        let archive = ZipArchive::new(Cursor::new(bytes.into())).map_err(damaged)?;
        let is_layer = |name: &&str| [".usd", ".usda", ".usdc"].iter().any(|it| name.to_lowercase().ends_with(it));
        let name = inner.or(archive.file_names().find(is_layer)).unwrap_or_default().to_owned();
        let package = Self { label, archive };
        let root = package.file(&name, budget)?.ok_or_else(|| fault("the package holds no such USD layer"))?;
        Ok((package, name, root))
    }

    /// The content of a file, if it is there.
    pub(super) fn file(&self, name: &str, budget: &UsdBudget) -> Result<Option<Vec<u8>>> {
        let mut archive = self.archive.clone();
        let Some(index) = archive.index_for_name(name) else { return Ok(None) };
        let file = archive.by_index(index).map_err(damaged)?;
        let (size, mut bytes) = (file.size(), Vec::new());
        budget.spend(usize::try_from(size).unwrap_or(usize::MAX), 1)?;
        // The checksum is compared on reading past the end.
        file.take(size + 1).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() as u64 != size {
            return Err(damaged(format!("'{name}' is not of its stated size")));
        }
        Ok(Some(bytes))
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    fault(format!("the package is damaged or cut short: {cause}"))
}
