//! What feeds the inputs of a shader.

use std::rc::Rc;

use stride_host::Result;
use stride_scene::{UvTransform, Wrap};

use super::UsdReader;
use crate::stage::Prim;

/// The most connections that are followed from one input. They may form a loop.
const MOST_HOPS: usize = 32;

/// Where an input's value comes from.
pub(super) enum Feed {
    Numbers(Vec<f32>),
    /// With the layer that it is in, as it may be an asset's path.
    Text(String, usize),
    /// A shader, and the name of its output.
    Output(Rc<Prim>, String),
}

/// An input of a surface.
pub(super) enum Input {
    Constant(Vec<f32>),
    Sampled(Sampled),
    Primvar(String),
}

/// An image, and how a shader samples it.
#[derive(Clone)]
pub(super) struct Sampled {
    pub(super) asset: String,
    pub(super) layer: usize,
    /// Which of red, green, blue and alpha a single number is taken from.
    pub(super) channel: usize,
    pub(super) scale: [f32; 4],
    pub(super) bias: [f32; 4],
    pub(super) wrap: [Wrap; 2],
    /// The name of its coordinates' primvar.
    pub(super) uv_name: Option<String>,
    pub(super) transform: Option<UvTransform>,
}

impl Sampled {
    fn new(asset: String, layer: usize) -> Self {
        let (scale, bias, wrap) = ([1.0; 4], [0.0; 4], [Wrap::Repeat; 2]);
        Self { asset, layer, channel: 0, scale, bias, wrap, uv_name: None, transform: None }
    }
}

impl UsdReader<'_> {
    /// Follows a property's connections, through the interfaces of materials and node graphs.
    pub(super) fn feed(&self, prim: &Rc<Prim>, property: &str) -> Result<Option<Feed>> {
        let (mut prim, mut property, mut feed) = (Rc::clone(prim), property.to_owned(), None);
        for _ in 0..MOST_HOPS {
            if let Some(attribute) = prim.attribute(&property) {
                feed = Some(match attribute.first().text() {
                    Some(text) => Feed::Text(text.into(), attribute.layer),
                    None => Feed::Numbers(attribute.first().floats().iter().take(4).copied().collect()),
                });
            }
            let target = prim.targets(&property).unwrap_or_default().into_iter().next().unwrap_or_default();
            let Some((path, name)) = target.rsplit_once('.') else { break };
            let Some(source) = self.stage.prim(path)? else { break };
            if let ("Shader", Some(output)) = (source.kind(), name.strip_prefix("outputs:")) {
                return Ok(Some(Feed::Output(source, output.into())));
            }
            (prim, property) = (source, name.into());
        }
        Ok(feed)
    }

    /// The first of some inputs that has a value. Shaders that only change another's output are passed over.
    pub(super) fn input(&self, shader: &Rc<Prim>, names: &[&str]) -> Result<Option<Input>> {
        let mut feeds = names.iter().map(|name| self.feed(shader, &format!("inputs:{name}")));
        let is_empty = |feed: &Result<Option<Feed>>| matches!(feed, Ok(Some(Feed::Text(text, _))) if text.is_empty());
        let mut feed = feeds.find_map(|feed| if is_empty(&feed) { None } else { feed.transpose() }).transpose()?;
        for _ in 0..MOST_HOPS {
            let (source, output) = match feed {
                Some(Feed::Output(source, output)) => (source, output),
                Some(Feed::Numbers(numbers)) => return Ok((!numbers.is_empty()).then_some(Input::Constant(numbers))),
                Some(Feed::Text(asset, layer)) => return Ok(Some(Input::Sampled(Sampled::new(asset, layer)))),
                None => break,
            };
            if let Some(Feed::Text(asset, layer)) = self.feed(&source, "inputs:file")? {
                return self.sampled(&source, &output, Sampled::new(asset, layer)).map(|it| Some(Input::Sampled(it)));
            }
            if let Some(name) = self.primvar_name(&source)? {
                return Ok(Some(Input::Primvar(name)));
            }
            self.losses.add("material-feature", "shaders that are not textures were passed over", &source.path);
            feed =
                self.feed(&source, "inputs:in")?.map_or_else(|| self.feed(&source, "inputs:in1"), |it| Ok(Some(it)))?;
        }
        Ok(None)
    }

    fn sampled(&self, shader: &Rc<Prim>, output: &str, mut sampled: Sampled) -> Result<Sampled> {
        sampled.channel = ["r", "g", "b", "a"].iter().position(|name| *name == output).unwrap_or(0);
        sampled.scale = self.numbers(shader, "inputs:scale", sampled.scale)?;
        sampled.bias = self.numbers(shader, "inputs:bias", sampled.bias)?;
        for (wrap, name) in sampled.wrap.iter_mut().zip(["inputs:wrapS", "inputs:wrapT"]) {
            match self.feed(shader, name)? {
                Some(Feed::Text(mode, _)) if mode == "mirror" => *wrap = Wrap::Mirror,
                Some(Feed::Text(mode, _)) if mode == "clamp" || mode == "black" => *wrap = Wrap::Clamp,
                _ => {}
            }
        }
        let Some(Feed::Output(mut source, _)) = self.feed(shader, "inputs:st")? else { return Ok(sampled) };
        if source.text("info:id").is_some_and(|id| id.contains("Transform2d")) {
            let [degrees] = self.numbers(&source, "inputs:rotation", [0.0])?;
            let scale = self.numbers(&source, "inputs:scale", [1.0; 2])?;
            let [s, t] = self.numbers(&source, "inputs:translation", [0.0; 2])?;
            // The same change, from an origin at the top.
            let (rotation, (sine, cosine)) = (degrees.to_radians(), libm::sincosf(degrees.to_radians()));
            let offset = [s - sine * scale[1], 1.0 - cosine * scale[1] - t];
            sampled.transform = Some(UvTransform { offset, rotation, scale });
            if let Some(Feed::Output(reader, _)) = self.feed(&source, "inputs:in")? {
                source = reader;
            }
        }
        Ok(Sampled { uv_name: self.primvar_name(&source)?, ..sampled })
    }

    fn primvar_name(&self, shader: &Rc<Prim>) -> Result<Option<String>> {
        Ok(match (self.feed(shader, "inputs:varname")?, self.feed(shader, "inputs:geomprop")?) {
            (Some(Feed::Text(name, _)), _) | (_, Some(Feed::Text(name, _))) => Some(name),
            _ => None,
        })
    }

    fn numbers<const N: usize>(&self, shader: &Rc<Prim>, input: &str, default: [f32; N]) -> Result<[f32; N]> {
        let Some(Feed::Numbers(numbers)) = self.feed(shader, input)? else { return Ok(default) };
        Ok(numbers.try_into().ok().filter(|it: &[f32; N]| it.iter().all(|it| it.is_finite())).unwrap_or(default))
    }
}
