//! Seeded changes to bytes, to text and to JSON.

use serde_json::Value;

/// Numbers at the edges of what parsers and solvers hold.
const NUMBERS: [&str; 20] = [
    "0",
    "1",
    "-1",
    "2",
    "3",
    "4",
    "0.5",
    "255",
    "256",
    "1000",
    "65535",
    "65536",
    "4294967295",
    "1e-9",
    "1e-320",
    "1e9",
    "3e38",
    "-1e308",
    "18446744073709551615",
    "-0.0",
];
const WORDS: [&str; 14] = ["nan", "inf", "{", "}", "(", ")", "[", "]", "\"", "\n", "\r", "\u{feff}", "é", "\0"];

/// Choices, of which a seed means the same cases on every machine.
pub(super) struct Random(pub(super) stride_scene::SplitMix);

impl Random {
    /// A number below `bound`, or 0 if there is none.
    pub(super) fn below(&mut self, bound: usize) -> usize {
        (self.0.bits() % bound.max(1) as u64) as usize
    }

    pub(super) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

/// One change that suits the input. `donor` is another input, to take parts from.
pub(super) fn mutate(input: &[u8], donor: &[u8], random: &mut Random) -> Vec<u8> {
    // Most changes to bytes fail at once, so most changes keep the structure, but for that of binary USD.
    if random.below(8) == 0 || input.starts_with(b"PXR-USDC") || input.starts_with(b"PK") {
        return bytes(input, random);
    }
    if let Some((json, binary)) = split_glb(input) {
        return match random.below(2) {
            0 => join_glb(&mutate(json, split_glb(donor).map_or(donor, |(json, _)| json), random), binary),
            _ => join_glb(json, &bytes(binary, random)),
        };
    }
    match serde_json::from_slice(input) {
        Ok(value) => json(value, &serde_json::from_slice(donor).unwrap_or_default(), random),
        Err(_) => text(&String::from_utf8_lossy(input), &String::from_utf8_lossy(donor), random).into_bytes(),
    }
}

fn bytes(input: &[u8], random: &mut Random) -> Vec<u8> {
    let (mut output, at) = (input.to_vec(), random.below(input.len()));
    let word = |number: f32| number.to_le_bytes();
    let patch = match random.below(8) {
        0 => return input[..at].to_vec(),
        1 => return [&input[..at], &input[at + random.below(input.len() - at)..]].concat(),
        2 => vec![0; 1 + random.below(16)],
        3 => vec![0xff; 1 + random.below(4)],
        4 => word(*random.pick(&[f32::NAN, f32::INFINITY, f32::MAX, f32::MIN, -1.0, 1e-45])).to_vec(),
        _ => vec![random.below(256) as u8],
    };
    output.iter_mut().skip(at - at % patch.len()).zip(patch).for_each(|(old, new)| *old = new);
    output
}

fn text(input: &str, donor: &str, random: &mut Random) -> String {
    let split: fn(&str) -> Vec<&str> =
        if random.below(3) == 0 { |text| text.split_inclusive('\n').collect() } else { tokens };
    let (mut parts, spare) = (split(input), split(donor));
    if parts.is_empty() || spare.is_empty() {
        return donor.into();
    }
    let (at, other) = (random.below(parts.len()), random.below(parts.len()));
    let numbers: Vec<usize> = (0..parts.len()).filter(|&at| parts[at].parse::<f64>().is_ok()).collect();
    match random.below(12) {
        0 => drop(parts.remove(at)),
        1 => parts.swap(at, other),
        2 => parts.insert(at, *random.pick(&WORDS)),
        3 => drop(parts.splice(at..at, vec![parts[at]; *random.pick(&[1, 2, 100, 5000])])),
        4 | 5 => parts.insert(at, *random.pick(&spare)),
        6 => parts[at] = *random.pick(&spare),
        _ if numbers.is_empty() => parts.insert(at, *random.pick(&spare)),
        _ => parts[*random.pick(&numbers)] = *random.pick(&NUMBERS),
    }
    parts.concat()
}

/// Runs of digits, runs of letters, and single other characters.
fn tokens(mut text: &str) -> Vec<&str> {
    let class = |letter: char| (letter.is_ascii_digit() || letter == '.', letter.is_alphabetic() || letter == '_');
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match class(first) {
            (false, false) => first.len_utf8(),
            kind => text.find(|letter| class(letter) != kind).unwrap_or(text.len()),
        };
        tokens.push(&text[..length]);
        text = &text[length..];
    }
    tokens
}

fn json(mut root: Value, donor: &Value, random: &mut Random) -> Vec<u8> {
    let (pointer, given) = (any_pointer(&root, random), any_pointer(donor, random));
    let graft = donor.pointer(&given).cloned().unwrap_or_default();
    match (root.pointer_mut(&pointer), random.below(4)) {
        (Some(Value::Object(fields)), 0 | 1) => {
            let doomed = random.below(fields.len());
            fields.keys().nth(doomed).cloned().map(|key| fields.remove(&key));
        }
        (Some(Value::Object(fields)), _) => {
            drop(fields.insert(given.rsplit('/').next().unwrap_or_default().into(), graft))
        }
        (Some(Value::Array(items)), 0 | 1) => drop(items.pop()),
        (Some(Value::Array(items)), _) => items.extend(items.get(random.below(items.len())).cloned()),
        (Some(Value::Number(number)), 0) => *number = (number.as_u64().unwrap_or(0) ^ (1 << random.below(3))).into(),
        (Some(number @ Value::Number(_)), _) => *number = random.pick(&NUMBERS).parse().unwrap_or_default(),
        (Some(Value::Bool(flag)), _) => *flag = !*flag,
        (Some(Value::String(old)), 0 | 1) => *old = text(old, graft.as_str().unwrap_or("0"), random),
        (Some(other), _) => *other = graft,
        (None, _) => {}
    }
    root.to_string().into_bytes()
}

/// A pointer to any value, each as likely as the next.
fn any_pointer(root: &Value, random: &mut Random) -> String {
    let (mut all, mut next) = (vec![(String::new(), root)], 0);
    while let Some((pointer, value)) = all.get(next).cloned() {
        all.extend(value.as_object().into_iter().flatten().map(|(key, field)| (format!("{pointer}/{key}"), field)));
        all.extend(value.as_array().into_iter().flatten().zip(0..).map(|(item, at)| (format!("{pointer}/{at}"), item)));
        next += 1;
    }
    all.swap_remove(random.below(all.len())).0
}

fn split_glb(file: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = u32::from_le_bytes(*file.strip_prefix(b"glTF")?.get(8..)?.first_chunk()?);
    let (json, rest) = file.get(20..)?.split_at_checked(length as usize)?;
    Some((json, rest.get(8..)?))
}

fn join_glb(json: &[u8], binary: &[u8]) -> Vec<u8> {
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + binary.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), json, &word(binary.len()), b"BIN\0", binary].concat()
}
