//! Text layers, which `openusd` parses.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use openusd::gf::f16;
use openusd::sdf::{self, SpecType};
use openusd::usda::parser::Parser;
use stride_host::{Diagnostic, Error, Result, Source};

use super::screen::{self, TextRefusal};
use super::{Fields, Layer, UsdValue};
use crate::budget::UsdBudget;

/// The longest line that a message quotes, in bytes. One array is one line, and may be megabytes long.
const QUOTED: usize = 200;

pub(super) fn layer(text: &str, path: &Path, budget: &UsdBudget) -> Result<Layer> {
    let (screened, size) = screen::screen(text).map_err(|TextRefusal { at, cause }| {
        located(cause, path, text, text.as_bytes()[..at].iter().filter(|&&byte| byte == b'\n').count() + 1)
    })?;
    budget.spend(size, 1)?;
    let mut parser = Parser::new(&screened);
    let specs = parser.parse().map_err(|error| {
        let line = parser.last_error_highlight().map_or(1, |highlight| highlight.line);
        let cause: String = error.root_cause().to_string().chars().take(QUOTED).collect();
        let cause = if cause.starts_with("Logos") { "an unexpected character" } else { &cause };
        located(&format!("this is not valid USD: {}", lower_first(cause)), path, text, line)
    })?;
    let mut layer = Layer::default();
    for (path, spec) in specs {
        let fields = Fields(spec.fields.into_iter().map(|(name, value)| (name, convert(value))).collect());
        match spec.ty {
            SpecType::Attribute | SpecType::Relationship => layer.add_property(path.as_str(), fields),
            _ => layer.add_prim(path.as_str(), fields),
        }
    }
    Ok(layer)
}

fn lower_first(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// An error on a line, counted from 1.
fn located(message: &str, path: &Path, text: &str, line: usize) -> Error {
    let start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    let whole = text[start..].lines().next().unwrap_or_default();
    if whole.len() > QUOTED {
        return Diagnostic::error(format!("line {line}: {message}")).into();
    }
    let source = Arc::new(Source { path: path.into(), text: text.into() });
    Diagnostic::error(message).at(&source, start + whole.len() - whole.trim_start().len()..start + whole.len()).into()
}

fn convert(value: sdf::Value) -> Rc<UsdValue> {
    use sdf::Value as V;
    fn flat<T: bytemuck::Pod, N: bytemuck::Pod>(items: &[T]) -> Vec<N> {
        bytemuck::cast_slice(items).to_vec()
    }
    fn halves<T: bytemuck::Pod>(items: &[T]) -> Vec<f32> {
        bytemuck::cast_slice::<T, f16>(items).iter().map(|half| half.to_f32()).collect()
    }
    fn real_last<N>(mut numbers: Vec<N>) -> Vec<N> {
        numbers.chunks_exact_mut(4).for_each(|quaternion| quaternion.rotate_left(1));
        numbers
    }
    macro_rules! lists {
        ($($one:ident $many:ident => $list:expr,)*) => {
            match value {
                $(V::$one(item) => $list(&[item][..]), V::$many(items) => $list(&items[..]),)*
                other => convert_plain(other),
            }
        };
    }
    Rc::new(lists! {
        Vec2i Vec2iVec => |it| UsdValue::Ints(flat(it)),
        Vec3i Vec3iVec => |it| UsdValue::Ints(flat(it)),
        Vec4i Vec4iVec => |it| UsdValue::Ints(flat(it)),
        Vec2h Vec2hVec => |it| UsdValue::Floats(halves(it)),
        Vec3h Vec3hVec => |it| UsdValue::Floats(halves(it)),
        Vec4h Vec4hVec => |it| UsdValue::Floats(halves(it)),
        Quath QuathVec => |it| UsdValue::Floats(real_last(halves(it))),
        Vec2f Vec2fVec => |it| UsdValue::Floats(flat(it)),
        Vec3f Vec3fVec => |it| UsdValue::Floats(flat(it)),
        Vec4f Vec4fVec => |it| UsdValue::Floats(flat(it)),
        Quatf QuatfVec => |it| UsdValue::Floats(real_last(flat(it))),
        Vec2d Vec2dVec => |it| UsdValue::Doubles(flat(it)),
        Vec3d Vec3dVec => |it| UsdValue::Doubles(flat(it)),
        Vec4d Vec4dVec => |it| UsdValue::Doubles(flat(it)),
        Quatd QuatdVec => |it| UsdValue::Doubles(real_last(flat(it))),
        Matrix4d Matrix4dVec => |it| UsdValue::Doubles(flat(it)),
    })
}

/// All but vectors and matrices.
fn convert_plain(value: sdf::Value) -> UsdValue {
    use sdf::Value as V;
    match value {
        V::ValueBlock => UsdValue::Blocked,
        V::Bool(flag) => UsdValue::Bool(flag),
        V::Uchar(number) => UsdValue::Number(number.into()),
        V::Int(number) => UsdValue::Number(number.into()),
        V::Uint(number) => UsdValue::Number(number.into()),
        V::Int64(number) => UsdValue::Number(number as f64),
        V::Uint64(number) => UsdValue::Number(number as f64),
        V::Half(number) => UsdValue::Number(number.into()),
        V::Float(number) => UsdValue::Number(number.into()),
        V::Double(number) | V::TimeCode(sdf::TimeCode(number)) => UsdValue::Number(number),
        V::IntVec(ints) => UsdValue::Ints(ints),
        V::Int64Vec(ints) => UsdValue::Doubles(ints.into_iter().map(|int| int as f64).collect()),
        V::HalfVec(halves) => UsdValue::Floats(halves.into_iter().map(f32::from).collect()),
        V::FloatVec(floats) => UsdValue::Floats(floats),
        V::DoubleVec(doubles) => UsdValue::Doubles(doubles),
        V::String(text) => UsdValue::Text(unescape(&text)),
        V::Token(text) => UsdValue::Text(unescape(&text)),
        V::AssetPath(asset) => UsdValue::Text(asset.into_string()),
        V::AssetPathVec(assets) => UsdValue::Texts(assets.into_iter().map(String::from).collect()),
        V::StringVec(texts) => UsdValue::Texts(texts),
        V::TokenVec(texts) => UsdValue::Texts(texts.iter().map(|text| unescape(text)).collect()),
        V::Dictionary(entries) => {
            UsdValue::Dictionary(entries.into_iter().map(|(key, value)| (unescape(&key), convert(value))).collect())
        }
        V::TimeSamples(samples) => {
            UsdValue::samples(samples.into_iter().map(|(code, value)| (code, convert(value))).collect())
        }
        V::Specifier(_)
        | V::PathListOp(_)
        | V::ReferenceListOp(_)
        | V::PayloadListOp(_)
        | V::TokenListOp(_)
        | V::LayerOffsetVec(_)
        | V::VariantSelectionMap(_) => UsdValue::Structure(Box::new(value)),
        _ => UsdValue::Unread,
    }
}

/// The parser leaves escapes as they are written.
fn unescape(text: &str) -> String {
    if !text.contains('\\') {
        return text.into();
    }
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    let hex = |digits: [u8; 2]| u8::from_str_radix(str::from_utf8(&digits).ok()?, 16).ok();
    while let [first, after @ ..] = rest {
        let (byte, after) = match (first, after) {
            (b'\\', [b'x', high, low, after @ ..]) => (hex([*high, *low]).unwrap_or(b'?'), after),
            (b'\\', [b'n', after @ ..]) => (b'\n', after),
            (b'\\', [b'r', after @ ..]) => (b'\r', after),
            (b'\\', [b't', after @ ..]) => (b'\t', after),
            (b'\\', [other, after @ ..]) => (*other, after),
            _ => (*first, after),
        };
        bytes.push(byte);
        rest = after;
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
