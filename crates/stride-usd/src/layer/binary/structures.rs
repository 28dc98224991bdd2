//! The values that composition works on.

use openusd::sdf::{self, LayerOffset, ListOp, Payload, Reference, Specifier};
use stride_host::Result;

use super::cursor::{damaged, item};
use super::{ByteCursor, CrateFile, Rep};

impl<'a> CrateFile<'a> {
    /// None for a type that is not needed.
    pub(super) fn structure(&mut self, rep: Rep, depth: u64) -> Result<Option<sdf::Value>> {
        let cursor = &mut self.at(rep.payload());
        Ok(Some(match rep.kind() {
            33 => sdf::Value::StringListOp(self.edits(cursor, |file, cursor| file.next_string(cursor))?),
            34 => sdf::Value::PathListOp(self.edits(cursor, |file, cursor| file.next_path(cursor))?),
            35 => sdf::Value::ReferenceListOp(self.edits(cursor, |file, cursor| {
                let (asset_path, prim_path) = (file.next_string(cursor)?, file.next_path(cursor)?);
                let layer_offset = cursor.number()?;
                file.dictionary(cursor, depth)?;
                Ok(Reference { asset_path, prim_path, layer_offset, ..Reference::default() })
            })?),
            42 => {
                let specifier = Specifier::from_repr(rep.payload() as i32);
                sdf::Value::Specifier(specifier.ok_or_else(|| damaged("a prim is neither def, over nor class"))?)
            }
            45 => {
                let pairs = (0..cursor.count()?).map(|_| Ok((self.next_string(cursor)?, self.next_string(cursor)?)));
                sdf::Value::VariantSelectionMap(pairs.collect::<Result<_>>()?)
            }
            47 => sdf::Value::PayloadListOp(ListOp::explicit([self.next_payload(cursor)?])),
            49 => {
                let count = cursor.count()?;
                sdf::Value::LayerOffsetVec(cursor.numbers::<LayerOffset>(count)?)
            }
            55 => sdf::Value::PayloadListOp(self.edits(cursor, |file, cursor| file.next_payload(cursor))?),
            _ => return Ok(None),
        }))
    }

    /// A byte says which lists follow.
    pub(super) fn edits<T: Default + Clone + PartialEq>(
        &mut self,
        cursor: &mut ByteCursor<'a>,
        read: impl Fn(&mut Self, &mut ByteCursor<'a>) -> Result<T>,
    ) -> Result<ListOp<T>> {
        let flags = cursor.number::<u8>()?;
        let mut list = |bit: u8| -> Result<Vec<T>> {
            let count = if flags & (1 << bit) == 0 { 0 } else { cursor.count()? };
            (0..count).map(|_| read(self, cursor)).collect()
        };
        Ok(ListOp {
            explicit: flags & 1 != 0,
            explicit_items: list(1)?,
            added_items: list(2)?,
            prepended_items: list(5)?,
            appended_items: list(6)?,
            deleted_items: list(3)?,
            ordered_items: list(4)?,
        })
    }

    fn next_payload(&self, cursor: &mut ByteCursor) -> Result<Payload> {
        let (asset_path, prim_path) = (self.next_string(cursor)?, self.next_path(cursor)?);
        Ok(Payload { asset_path, prim_path, layer_offset: (self.version >= 8).then(|| cursor.number()).transpose()? })
    }

    fn next_string(&self, cursor: &mut ByteCursor) -> Result<String> {
        self.string(cursor.number::<u32>()? as usize)
    }

    fn next_path(&self, cursor: &mut ByteCursor) -> Result<sdf::Path> {
        Ok(self.copy(item(&self.paths, cursor.number::<u32>()? as usize)?)?.into())
    }
}
