//! User properties.

use serde_json::{Value, json};
use stride_scene::Properties;
use ufbx::{Prop, PropFlags, PropType};

use crate::record::{self, Record};

/// Whether stride wrote the file.
pub(super) fn is_ours(file: &ufbx::Scene) -> bool {
    *file.metadata.creator == *record::CREATOR
}

/// An object's custom properties, and its record.
pub(super) fn read(file: &ufbx::Scene, props: &ufbx::Props) -> (Properties, Record) {
    let own = props.props.iter().filter(|prop| is_users(prop));
    let mut properties: Properties = own.filter_map(|prop| Some((prop.name.to_string(), value(prop)?))).collect();

    let stored = is_ours(file).then(|| props.find_prop(record::PROPERTY)).flatten();
    let mut record: Record = stored.and_then(|prop| serde_json::from_str(&prop.value_str).ok()).unwrap_or_default();
    for name in &record.json {
        if let Some(value) = properties.get_mut(name)
            && let Some(parsed) = value.as_str().and_then(|text| serde_json::from_str(text).ok())
        {
            *value = parsed;
        }
    }
    properties.append(&mut record.reserved);
    (properties, record)
}

/// Exporters mark their own bookkeeping as user properties too, but hide it.
fn is_users(prop: &Prop) -> bool {
    prop.flags.has_any(PropFlags::USER_DEFINED) && !prop.flags.has_any(PropFlags::HIDDEN)
}

fn value(prop: &Prop) -> Option<Value> {
    let v = prop.value_vec4;
    let has = |flag| prop.flags.has_any(flag);
    Some(match prop.type_ {
        PropType::Boolean => json!(prop.value_int != 0),
        PropType::Integer => json!(prop.value_int),
        PropType::String | PropType::DateTime => json!(*prop.value_str),
        PropType::Compound | PropType::Blob | PropType::Reference => return None,
        _ if has(PropFlags::VALUE_VEC4) => json!([v.x, v.y, v.z, v.w]),
        _ if has(PropFlags::VALUE_VEC3) => json!([v.x, v.y, v.z]),
        _ if has(PropFlags::VALUE_VEC2) => json!([v.x, v.y]),
        _ if has(PropFlags::VALUE_REAL) => json!(v.x),
        _ if has(PropFlags::VALUE_STR) => json!(*prop.value_str),
        _ => return None,
    })
}
