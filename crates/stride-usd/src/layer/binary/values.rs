//! Numbers, text, dictionaries and time samples.

use std::collections::BTreeMap;
use std::rc::Rc;

use openusd::gf::f16;
use stride_host::{Limit, Result};

use super::cursor::{damaged, item};
use super::{ByteCursor, CrateFile};
use crate::layer::UsdValue;

/// The memory of a value besides its content, in bytes.
const VALUE_SIZE: usize = 100;

/// A value's type and flags, with the value itself or its place in the file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Rep(pub(crate) u64);

impl Rep {
    pub(crate) const ARRAY: u64 = 1 << 63;
    const INLINE: u64 = 1 << 62;
    pub(crate) const COMPRESSED: u64 = 1 << 61;
    /// Changes to a weaker opinion's array.
    const EDIT: u64 = 1 << 60;
    /// Shorter arrays are stored as they are, whatever their flag says.
    pub(crate) const SHORTEST_COMPRESSED: usize = 16;

    pub(crate) const INT: u8 = 3;
    const STRING: u8 = 10;
    const TOKEN: u8 = 11;
    const ASSET: u8 = 12;
    const DICTIONARY: u8 = 31;
    /// Only an instancer's `inactiveIds` are these.
    const LONG_EDITS: u8 = 37;
    pub(crate) const TOKEN_VECTOR: u8 = 41;
    const TIME_SAMPLES: u8 = 46;
    const DOUBLE_VECTOR: u8 = 48;
    const STRING_VECTOR: u8 = 50;
    const BLOCK: u8 = 51;

    pub(crate) fn new(kind: u8, flags: u64, payload: u64) -> Self {
        Self(u64::from(kind) << 48 | flags | payload)
    }

    pub(crate) fn kind(self) -> u8 {
        (self.0 >> 48) as u8
    }

    pub(crate) fn payload(self) -> u64 {
        self.0 & ((1 << 48) - 1)
    }

    pub(crate) fn is(self, flag: u64) -> bool {
        self.0 & flag != 0
    }

    /// For a type that is made of numbers, their kind and how many there are.
    fn numbers(self) -> Option<(Scalar, usize)> {
        use Scalar::{Double, Float, Half, Int, Long};
        Some(match self.kind() {
            3 | 4 => (Int, 1),
            5 | 6 => (Long, 1),
            7 => (Half, 1),
            8 => (Float, 1),
            9 | 56 => (Double, 1),
            15 => (Double, 16),
            quaternion @ 16..=18 => ([Double, Float, Half][usize::from(quaternion - 16)], 4),
            vector @ 19..=30 => {
                ([Double, Float, Half, Int][usize::from(vector - 19) % 4], usize::from(vector - 11) / 4)
            }
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Scalar {
    Int,
    Long,
    Half,
    Float,
    Double,
}

impl CrateFile<'_> {
    /// `depth` counts the values that this one is within.
    pub(super) fn value(&mut self, rep: Rep, depth: u64) -> Result<Rc<UsdValue>> {
        if let Some((value, cost)) = self.decoded.get(&rep) {
            self.budget.spend(if depth > 0 { *cost as usize } else { 0 }, 1)?;
            return Ok(Rc::clone(value));
        }
        self.budget.limits.check(Limit::Nesting, depth)?;
        let before = self.budget.spent();
        self.budget.spend(1, VALUE_SIZE)?;
        let value = Rc::new(self.decode(rep, depth)?);
        // A dictionary becomes custom properties, which share nothing.
        let cost = if rep.kind() == Rep::DICTIONARY { self.budget.spent() - before } else { 0 };
        self.decoded.insert(rep, (Rc::clone(&value), cost));
        Ok(value)
    }

    fn decode(&mut self, rep: Rep, depth: u64) -> Result<UsdValue> {
        if rep.is(Rep::EDIT) {
            return Ok(UsdValue::Unread);
        }
        if rep.is(Rep::ARRAY) {
            return self.array(rep);
        }
        let (mut cursor, inline) = (self.at(rep.payload()), rep.payload() as u32);
        if let Some((scalar, width)) = rep.numbers() {
            let list =
                if rep.is(Rep::INLINE) { inlined(inline, scalar, width) } else { list(&mut cursor, scalar, width)? };
            return Ok(if width == 1 { UsdValue::Number(list.doubles()[0]) } else { list });
        }
        Ok(match rep.kind() {
            1 => UsdValue::Bool(inline as u8 != 0),
            2 => UsdValue::Number((inline as u8).into()),
            Rep::STRING => UsdValue::Text(self.string(inline as usize)?),
            Rep::TOKEN | Rep::ASSET => UsdValue::Text(self.token(inline as usize)?),
            Rep::DICTIONARY if rep.is(Rep::INLINE) => UsdValue::Dictionary(BTreeMap::new()),
            Rep::DICTIONARY => UsdValue::Dictionary(self.dictionary(&mut cursor, depth)?),
            Rep::TOKEN_VECTOR => UsdValue::Texts(self.indexed(&mut cursor, Self::token)?),
            Rep::STRING_VECTOR => UsdValue::Texts(self.indexed(&mut cursor, Self::string)?),
            Rep::DOUBLE_VECTOR => UsdValue::Doubles(cursor.count().and_then(|count| cursor.numbers(count))?),
            Rep::TIME_SAMPLES => self.samples(cursor, depth)?,
            Rep::LONG_EDITS => {
                let list = self.edits(&mut cursor, |_, cursor| cursor.number::<i64>())?;
                UsdValue::Doubles(list.explicit_items.iter().chain(&list.appended_items).map(|&id| id as f64).collect())
            }
            Rep::BLOCK => UsdValue::Blocked,
            _ => self.structure(rep, depth)?.map_or(UsdValue::Unread, |value| UsdValue::Structure(Box::new(value))),
        })
    }

    fn array(&self, rep: Rep) -> Result<UsdValue> {
        let mut cursor = self.at(rep.payload());
        let count = match self.version {
            _ if rep.payload() == 0 => 0,
            // A rank comes first.
            ..5 => cursor.number::<[u32; 2]>()?[1] as usize,
            5..7 => cursor.number::<u32>()? as usize,
            _ => cursor.count()?,
        };
        let mut texts = |look_up: fn(&Self, usize) -> Result<String>| {
            let indices = cursor.numbers::<u32>(count)?.into_iter();
            indices.map(|index| look_up(self, index as usize)).collect::<Result<_>>().map(UsdValue::Texts)
        };
        match (rep.kind(), rep.numbers()) {
            (Rep::TOKEN, _) => texts(Self::token),
            (Rep::STRING | Rep::ASSET, _) => texts(Self::string),
            (_, Some((scalar, 1))) if rep.is(Rep::COMPRESSED) && count >= Rep::SHORTEST_COMPRESSED => {
                self.budget.spend(count.min(self.bytes.len() << 10), size_of::<f64>())?;
                compressed(&mut cursor, scalar, count)
            }
            (_, Some((scalar, width))) => list(&mut cursor, scalar, count.saturating_mul(width)),
            _ => Ok(UsdValue::Unread),
        }
    }

    /// A count, and as many indices into a table.
    pub(super) fn indexed<T>(&self, cursor: &mut ByteCursor, look_up: fn(&Self, usize) -> Result<T>) -> Result<Vec<T>> {
        let count = cursor.count()?;
        cursor.numbers::<u32>(count)?.into_iter().map(|index| look_up(self, index as usize)).collect()
    }

    pub(super) fn dictionary(&mut self, cursor: &mut ByteCursor, depth: u64) -> Result<BTreeMap<String, Rc<UsdValue>>> {
        let mut entries = BTreeMap::new();
        for _ in 0..cursor.count()? {
            let (key, start) = (self.string(cursor.number::<u32>()? as usize)?, cursor.position());
            cursor.jump()?;
            if cursor.position() < start {
                return Err(damaged("a dictionary runs backwards"));
            }
            entries.insert(key, self.value(Rep(cursor.number()?), depth + 1)?);
        }
        Ok(entries)
    }

    fn samples(&mut self, mut cursor: ByteCursor, depth: u64) -> Result<UsdValue> {
        cursor.jump()?;
        let codes = self.value(Rep(cursor.number()?), depth + 1)?;
        cursor.jump()?;
        let (count, codes) = (cursor.count()?, codes.doubles());
        if count != codes.len() {
            return Err(damaged("time samples have more or fewer values than times"));
        }
        self.budget.spend(count, size_of::<(f64, usize)>())?;
        let reps = cursor.numbers::<u64>(count)?.into_iter().zip(codes.iter());
        Ok(UsdValue::samples(
            reps.map(|(rep, &code)| Ok((code, self.value(Rep(rep), depth + 1)?))).collect::<Result<_>>()?,
        ))
    }
}

/// Small whole numbers stand for a vector, or for the diagonal of a matrix.
fn inlined(bits: u32, scalar: Scalar, width: usize) -> UsdValue {
    let small = bits.to_le_bytes().map(|byte| f64::from(byte as i8));
    let half = |bits: u32| f16::from_bits(bits as u16).to_f64();
    UsdValue::Doubles(match (scalar, width) {
        (Scalar::Int | Scalar::Long, 1) => vec![(bits as i32).into()],
        (Scalar::Half, 1 | 2) => [half(bits), half(bits >> 16)][..width].into(),
        (_, 1) => vec![f32::from_bits(bits).into()],
        (_, 16) => (0..16).map(|at| if at % 5 == 0 { small[at / 5] } else { 0.0 }).collect(),
        _ => small[..width].into(),
    })
}

fn list(cursor: &mut ByteCursor, scalar: Scalar, count: usize) -> Result<UsdValue> {
    Ok(match scalar {
        Scalar::Int => UsdValue::Ints(cursor.numbers(count)?),
        Scalar::Long => UsdValue::Doubles(cursor.numbers::<i64>(count)?.into_iter().map(|int| int as f64).collect()),
        Scalar::Half => UsdValue::Floats(cursor.numbers::<f16>(count)?.into_iter().map(f32::from).collect()),
        Scalar::Float => UsdValue::Floats(cursor.numbers(count)?),
        Scalar::Double => UsdValue::Doubles(cursor.numbers(count)?),
    })
}

/// Fractions are compressed only if they are all whole, or so few that a table holds them.
fn compressed(cursor: &mut ByteCursor, scalar: Scalar, count: usize) -> Result<UsdValue> {
    match scalar {
        Scalar::Int => return Ok(UsdValue::Ints(cursor.packed_ints(count)?)),
        Scalar::Long => return Ok(UsdValue::Doubles(cursor.differences(count, 8, |int| int as f64)?)),
        _ => {}
    }
    match cursor.number()? {
        b'i' => Ok(UsdValue::Ints(cursor.packed_ints(count)?)),
        b't' => {
            let size = cursor.number::<u32>()? as usize;
            let (table, indices) = (list(cursor, scalar, size)?, cursor.packed_ints(count)?);
            fn pick<T: Copy>(table: &[T], indices: &[i32]) -> Result<Vec<T>> {
                indices.iter().map(|&index| item(table, index as usize).copied()).collect()
            }
            match table {
                UsdValue::Floats(table) => pick(&table, &indices).map(UsdValue::Floats),
                table => pick(&table.doubles(), &indices).map(UsdValue::Doubles),
            }
        }
        _ => Err(damaged("an array is compressed in no known way")),
    }
}
