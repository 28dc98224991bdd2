//! Binary layers, in Pixar's "crate" format.
//!
//! `openusd`'s reader is not used. It allocates whatever a damaged count asks for, indexes without checking, and
//! panics on some sound files, such as one with an empty array of strings.

mod cursor;
mod structures;
mod values;

use std::collections::HashMap;
use std::rc::Rc;

use openusd::sdf::SpecType;
use stride_host::Result;

pub(crate) use self::cursor::ByteCursor;
use self::cursor::{damaged, item};
pub(crate) use self::values::Rep;
use super::{Fields, Layer, UsdValue, child_path};
use crate::budget::UsdBudget;
use crate::fault;

/// Where the header keeps the three numbers of the version.
pub(crate) const VERSION_AT: usize = 8;
/// Where the header keeps the place of the table of sections.
const CONTENTS_AT: u64 = 16;
/// The memory of a spec besides its path, in bytes.
const SPEC_SIZE: usize = 200;
/// The most fields of one spec, which are searched one by one. USD defines about sixty.
const MOST_FIELDS: usize = 1024;

pub(super) fn layer(bytes: &[u8], budget: &UsdBudget) -> Result<Layer> {
    let mut file = CrateFile::open(bytes, budget)?;
    let (mut layer, mut sets) = (Layer::default(), HashMap::new());
    let fields = file.fields()?;
    let mut cursor = file.section("FIELDSETS")?.1;
    let count = cursor.count()?;
    let fieldsets = cursor.packed_ints(count)?;

    let mut cursor = file.section("SPECS")?.1;
    let count = cursor.count()?;
    let (paths, starts, kinds) = (cursor.packed_ints(count)?, cursor.packed_ints(count)?, cursor.packed_ints(count)?);
    for ((path, start), kind) in paths.into_iter().zip(starts).zip(kinds) {
        let set = match sets.get(&start) {
            Some(set) => Fields::clone(set),
            None => {
                let indices = fieldsets.get(start as usize..).ok_or_else(|| damaged("a spec has no fields"))?;
                let mut set = Vec::new();
                for &index in indices.iter().take_while(|&&index| index >= 0).take(MOST_FIELDS) {
                    let &(name, rep) = item(&fields, index as usize)?;
                    set.push((file.token(name as usize)?, file.value(rep, 0)?));
                }
                sets.entry(start).or_insert(Fields(set.into())).clone()
            }
        };
        let path = item(&file.paths, path as usize)?;
        budget.spend(path.len() + SPEC_SIZE, 1)?;
        match SpecType::from_repr(kind as u32).ok_or_else(|| damaged("a spec is of no known kind"))? {
            SpecType::Attribute | SpecType::Relationship => layer.add_property(path, set),
            SpecType::Prim | SpecType::PseudoRoot | SpecType::Variant | SpecType::VariantSet => {
                layer.add_prim(path, set);
            }
            _ => {}
        }
    }
    Ok(layer)
}

/// A file with the tables that its values index.
pub(crate) struct CrateFile<'a> {
    bytes: &'a [u8],
    budget: &'a UsdBudget<'a>,
    /// The middle number of its version.
    version: u8,
    tokens: Vec<String>,
    /// Indices of tokens.
    strings: Vec<u32>,
    paths: Vec<String>,
    /// Equal values are stored once. With each, the bytes that another use of it costs.
    decoded: HashMap<Rep, (Rc<UsdValue>, u64)>,
}

impl<'a> CrateFile<'a> {
    fn open(bytes: &'a [u8], budget: &'a UsdBudget<'a>) -> Result<Self> {
        let mut file = Self::with_tokens(bytes, budget)?;
        let mut cursor = file.section("STRINGS")?.1;
        let count = cursor.count()?;
        file.strings = cursor.numbers(count)?;
        file.paths = file.read_paths()?;
        Ok(file)
    }

    /// Reads no more than [`Self::fields`] needs.
    pub(crate) fn with_tokens(bytes: &'a [u8], budget: &'a UsdBudget<'a>) -> Result<Self> {
        let [major, version, patch] = ByteCursor::new(bytes, VERSION_AT as u64, budget).number::<[u8; 3]>()?;
        if major != 0 || version < 4 {
            return Err(fault(format!("binary USD of version {major}.{version}.{patch} cannot be read")));
        }
        let (tokens, strings, paths, decoded) = Default::default();
        let mut file = Self { bytes, budget, version, tokens, strings, paths, decoded };
        let mut cursor = file.section("TOKENS")?.1;
        let (count, size) = (cursor.count()?, cursor.count()?);
        let text = cursor.packed(size)?;
        budget.spend(count.min(text.len()), size_of::<String>())?;
        file.tokens = text.split(|&byte| byte == 0).take(count).map(|it| String::from_utf8_lossy(it).into()).collect();
        Ok(file)
    }

    /// Where a section's start and size are stored, and its content.
    pub(crate) fn section(&self, name: &str) -> Result<(usize, ByteCursor<'a>)> {
        let mut cursor = self.at(self.at(CONTENTS_AT).number()?);
        for _ in 0..cursor.count()? {
            let (stored, entry) = (cursor.number::<[u8; 16]>()?, cursor.position());
            let [start, _size] = cursor.number::<[u64; 2]>()?;
            if stored.split(|&byte| byte == 0).next() == Some(name.as_bytes()) {
                return Ok((entry, self.at(start)));
            }
        }
        Err(damaged(&format!("it has no {name} section")))
    }

    /// Each field's token and value.
    pub(crate) fn fields(&self) -> Result<Vec<(i32, Rep)>> {
        let mut cursor = self.section("FIELDS")?.1;
        let count = cursor.count()?;
        let (names, reps) = (cursor.packed_ints(count)?, cursor.packed(count.saturating_mul(8))?);
        Ok(names.into_iter().zip(reps.as_chunks().0.iter().map(|&rep| Rep(u64::from_le_bytes(rep)))).collect())
    }

    /// Paths are a tree in depth-first order, in which each entry says whether a child or a sibling comes next.
    fn read_paths(&self) -> Result<Vec<String>> {
        let mut cursor = self.section("PATHS")?.1;
        let (total, count) = (cursor.count()?, cursor.count()?);
        let (slots, names, jumps) =
            (cursor.packed_ints(count)?, cursor.packed_ints(count)?, cursor.packed_ints(count)?);
        // The empty path is the only one that the tree lacks.
        let mut paths = vec![String::new(); total.min(count + 1)];
        self.budget.spend(count, size_of::<String>())?;
        // The parent of the entry, and of each sibling that is still to come.
        let (mut parent, mut waiting) = (None::<usize>, Vec::new());
        for ((slot, name), jump) in slots.into_iter().zip(names).zip(jumps) {
            let element = item(&self.tokens, name.unsigned_abs() as usize);
            let path = match parent.map(|parent| paths[parent].as_str()) {
                None => "/".into(),
                Some(parent) if name < 0 => [parent, ".", element?].concat(),
                Some(parent) if element.clone()?.starts_with('{') => [parent, element?].concat(),
                Some(parent) => child_path(parent, element?),
            };
            self.budget.spend(path.len(), 1)?;
            *paths.get_mut(slot as usize).ok_or_else(|| damaged("a path is out of range"))? = path;
            let (has_child, has_sibling) = (jump > 0 || jump == -1, jump >= 0);
            if has_child && has_sibling {
                waiting.push(parent);
            }
            if has_child {
                parent = Some(slot as usize);
            } else if !has_sibling {
                parent = waiting.pop().flatten();
            }
        }
        Ok(paths)
    }

    pub(crate) fn at(&self, position: u64) -> ByteCursor<'a> {
        ByteCursor::new(self.bytes, position, self.budget)
    }

    pub(crate) fn token(&self, index: usize) -> Result<String> {
        self.copy(item(&self.tokens, index)?)
    }

    fn string(&self, index: usize) -> Result<String> {
        self.token(*item(&self.strings, index)? as usize)
    }

    fn copy(&self, text: &str) -> Result<String> {
        self.budget.spend(text.len() + size_of::<String>(), 1)?;
        Ok(text.into())
    }
}
