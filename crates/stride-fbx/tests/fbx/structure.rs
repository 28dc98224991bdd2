//! The written tree, as fbxcel parses it. The Autodesk SDK cannot be run here, and is strict about all of it.

use std::io::Cursor;

use fbxcel::low::v7400::AttributeValue;
use fbxcel::tree::any::AnyTree;
use fbxcel::tree::v7400::NodeHandle;

use crate::scenes::puppet;
use crate::write;

#[test]
fn the_tree_of_a_character() {
    let Ok(AnyTree::V7400(_, tree, Ok(footer))) = AnyTree::from_seekable_reader(Cursor::new(write(&puppet()))) else {
        panic!("the file does not parse");
    };
    let mut text = String::new();
    tree.root().children().for_each(|node| describe(node, 0, &mut text));
    insta::assert_snapshot!(format!("{text}footer {:02x?}", footer.unknown1));
}

fn describe(node: NodeHandle, depth: usize, text: &mut String) {
    let attributes: Vec<String> = node.attributes().iter().map(attribute).collect();
    *text += format!("{}{} {}", "  ".repeat(depth), node.name(), attributes.join(" ")).trim_end();
    text.push('\n');
    node.children().for_each(|child| describe(child, depth + 1, text));
}

/// With the letter that FBX gives its type.
fn attribute(value: &AttributeValue) -> String {
    let round = |number: f64| (number * 1e3).round() / 1e3 + 0.0;
    let rounded = |numbers: Vec<f64>| numbers.into_iter().map(round).collect::<Vec<_>>();
    match value {
        AttributeValue::I32(number) => format!("I{number}"),
        AttributeValue::I64(number) => format!("L{number}"),
        AttributeValue::F64(number) => format!("D{}", round(*number)),
        AttributeValue::ArrI32(numbers) => format!("i{numbers:?}"),
        AttributeValue::ArrI64(numbers) => format!("l{numbers:?}"),
        AttributeValue::ArrF32(numbers) => format!("f{:?}", rounded(numbers.iter().copied().map(f64::from).collect())),
        AttributeValue::ArrF64(numbers) => format!("d{:?}", rounded(numbers.clone())),
        AttributeValue::String(text) => format!("'{}'", text.replace("\0\x01", "::")),
        AttributeValue::Binary(bytes) => format!("R{:02x?}", &bytes[..bytes.len().min(16)]),
        other => format!("{other:?}"),
    }
}
