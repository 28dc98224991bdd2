//! Custom properties, from `customData` and from attributes of the user's.

use serde_json::Value as Json;
use stride_host::Result;
use stride_scene::Properties;

use super::UsdReader;
use crate::layer::UsdValue;
use crate::note::{self, Note, USER_PROPERTIES};
use crate::stage::Prim;

/// The memory of one JSON value, in bytes.
const JSON_SIZE: usize = 64;

impl UsdReader<'_> {
    pub(super) fn read_layer_metadata(&mut self) -> Result<()> {
        if let Some(UsdValue::Dictionary(entries)) = self.stage.metadata("customLayerData") {
            self.scene.copyright = entries.get("copyright").and_then(|text| text.text()).map(String::from);
            for (key, value) in entries.iter().filter(|(key, _)| *key != "copyright") {
                self.scene.properties.extend(self.json(value)?.map(|json| (key.clone(), json)));
            }
        }
        if self.stage.library.layers().any(|layer| layer.metadata("layerRelocates").is_some()) {
            self.losses.add("broken-reference", "prims stay where they were", "relocates");
        }
        Ok(())
    }

    pub(super) fn properties(&self, prim: &Prim, note: &Note) -> Result<Properties> {
        let names = prim.names_in(USER_PROPERTIES).into_iter();
        let attributes = names.filter_map(|name| Some((name, prim.value(&[USER_PROPERTIES, name].concat())?)));
        let data = prim.custom_data().filter(|(key, _)| *key != note::KEY).map(|(key, value)| (key.as_str(), &**value));
        let mut properties = note.properties.clone();
        for (name, value) in attributes.chain(data) {
            if let Some(json) = self.json(value)? {
                properties.entry(name).or_insert(json);
            }
        }
        Ok(properties)
    }

    /// None for a value that JSON has nothing like.
    fn json(&self, value: &UsdValue) -> Result<Option<Json>> {
        let number =
            |number: f64| if number as i64 as f64 == number { Json::from(number as i64) } else { number.into() };
        let text = |text: &String| self.budget.spend(text.len() + JSON_SIZE, 1).map(|()| Json::from(text.as_str()));
        self.budget.spend(1, JSON_SIZE)?;
        Ok(Some(match value {
            UsdValue::Bool(flag) => (*flag).into(),
            UsdValue::Number(single) => number(*single),
            UsdValue::Text(single) => text(single)?,
            UsdValue::Texts(texts) => texts.iter().map(text).collect::<Result<_>>()?,
            UsdValue::Ints(_) | UsdValue::Floats(_) | UsdValue::Doubles(_) => {
                let numbers = value.doubles();
                self.budget.spend(numbers.len(), JSON_SIZE)?;
                numbers.iter().copied().map(number).collect()
            }
            UsdValue::Dictionary(entries) => {
                let mut object = Properties::new();
                for (key, value) in entries {
                    self.budget.spend(key.len(), 1)?;
                    object.extend(self.json(value)?.map(|json| (key.clone(), json)));
                }
                object.into()
            }
            _ => return Ok(None),
        }))
    }
}
