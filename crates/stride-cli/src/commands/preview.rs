//! `stride preview`.

mod look;
mod server;

use std::path::{Path, PathBuf};

use look::Look;
use server::Server;
use stride_host::{Diagnostic, Error, Job, Output, Result};
use stride_review::picture::{self, Kind, Model, Player, THREE_VERSION};

use crate::context::{Context, Outcome};
use crate::watch::watch;

/// Draw a file as a contact sheet, a GIF, a chart or a web page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  stride preview walk.stride --watch
  stride preview walk.stride -o walk.png --view side,front --from 2 --to 3
  stride preview hero.fbx -o run.gif --clip Run
  stride preview new.glb -o new.svg --beside old.glb")]
pub(crate) struct Args {
    /// Any file that stride reads
    file: PathBuf,
    /// A .png, .gif, .svg or .html file
    #[arg(short, long, value_name = "FILE", required_unless_present = "watch")]
    output: Option<PathBuf>,
    /// Draw again on every save; with no --output, serve the page on this machine
    #[arg(short, long)]
    watch: bool,
    /// The port to serve on [default: 7411, or any that is free]
    #[arg(long, conflicts_with = "output")]
    port: Option<u16>,
    /// Put three.js in the page, from this copy of its npm package, so that the page needs no network
    #[arg(long, value_name = "FOLDER")]
    three: Option<PathBuf>,
    #[command(flatten)]
    look: Look,
}

pub(crate) fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let kind = args.output.as_deref().map(|output| kind_of(output, args.look.onion)).transpose()?.flatten();
    for flag in args.look.unused(kind).chain((args.three.is_some() && kind.is_some()).then_some("--three")) {
        let message = format!("{flag} does nothing for this kind of preview");
        context.console.diagnostics(&[Diagnostic::warning("unused-flag", message)]);
    }
    let Some(output) = &args.output else { return serve(args, context) };
    let round = || {
        let bar = context.console.progress(args.file.display().to_string());
        let advance = |done, total| bar.set(done, total);
        let job = context.job().with_progress(&advance);
        let bytes = match kind {
            Some(kind) => draw(args, kind, &job),
            None => player(args, context).and_then(|player| Ok(player.html(Some(&model(args, &job)?)).into())),
        };
        context.console.diagnostics(&job.take_warnings());
        (bytes.and_then(|bytes| save(output, bytes, &job, context)), job.inputs())
    };
    if args.watch { watch(context, round) } else { round().0 }
}

/// None for the page.
fn kind_of(output: &Path, onion: bool) -> Result<Option<Kind>> {
    match output.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "png" => Ok(Some(if onion { Kind::Onion } else { Kind::Sheet })),
        "gif" => Ok(Some(Kind::Animation)),
        "svg" => Ok(Some(Kind::Chart)),
        "html" | "htm" => Ok(None),
        _ => {
            let unknown = Diagnostic::error("unknown kind of preview").in_file(output);
            Err(unknown.hint("end its name with .png, .gif, .svg or .html").into())
        }
    }
}

fn draw(args: &Args, kind: Kind, job: &Job) -> Result<Vec<u8>> {
    let scene = job.load(&args.file)?;
    let other = args.look.beside.as_deref().map(|path| job.load(path)).transpose()?;
    let options = args.look.options(&scene).map_err(|error| error.in_file(&args.file))?;
    picture::draw(&scene, other.as_ref(), kind, &options).map_err(|error| refusal(error, &args.file))
}

fn model(args: &Args, job: &Job) -> Result<Model> {
    let scene = job.load(&args.file)?;
    let glb = job.encode(&scene, &args.file.with_extension("glb"))?.pop().map(|main| main.bytes).unwrap_or_default();
    let name = args.file.file_name().unwrap_or_default().to_string_lossy();
    let options = args.look.options(&scene).map_err(|error| error.in_file(&args.file))?;
    Model::new(&name, &scene, &glb, &options).map_err(|error| refusal(error, &args.file))
}

fn refusal(error: picture::Error, file: &Path) -> Error {
    Diagnostic { hints: error.hint.into_iter().collect(), ..Diagnostic::error(error.message).in_file(file) }.into()
}

fn player(args: &Args, context: &Context) -> Result<Player> {
    let Some(folder) = &args.three else { return Ok(Player::online()) };
    let hint = format!("run `npm install three@{THREE_VERSION}`, and give `--three node_modules/three`");
    let read = |path: &str| {
        let hinted = |error: Error| Error(error.0.into_iter().map(|diagnostic| diagnostic.hint(&hint)).collect());
        context.job().read(&folder.join(path)).map_err(hinted)
    };
    let package: serde_json::Value = serde_json::from_slice(&read("package.json")?).unwrap_or_default();
    let player = Player::offline(read)?;
    if package["version"] != THREE_VERSION {
        let message = format!("the page was made for three.js {THREE_VERSION}, and may not work with this one");
        context.console.diagnostics(&[Diagnostic::warning("three-version", message).in_file(folder).hint(&hint)]);
    }
    Ok(player)
}

fn save(output: &Path, bytes: Vec<u8>, job: &Job, context: &Context) -> Result<Outcome> {
    // `-o fox.png` is a natural thing to type beside a `fox.fbx` whose texture is `fox.png`.
    context.save_made_by(job, &[Output { path: output.into(), bytes }])?;
    context.console.field("output", &output.to_string_lossy());
    context.console.status(&format!("wrote {}", output.display()));
    Ok(Outcome::Done)
}

fn serve(args: &Args, context: &Context) -> Result<Outcome> {
    let server = Server::start(args.port, player(args, context)?.html(None))
        .map_err(|error| Diagnostic::error(format!("cannot serve the page: {error}")).hint("choose another --port"))?;
    let address = format!("http://{}/", server.address);
    context.console.print(&format!("{address}\n"));
    watch(context, || {
        let job = context.job();
        let (model, warnings) = (model(args, &job), job.take_warnings());
        context.console.diagnostics(&warnings);
        context.console.field("address", &address);
        let result = model.as_ref().map(|_| Outcome::Done).map_err(Error::clone);
        server.publish(model.map(|model| model.0).map_err(|error| error.to_string()), Error(warnings).to_string());
        (result, job.inputs())
    })
}
