//! `stride preview`.

mod look;
mod server;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use look::LookArgs;
use server::Server;
use stride_host::{Diagnostic, Error, Job, Output, Result};
use stride_review::picture::{self, CDN, EmptyPage, PageScene, PictureKind, PictureOptions, three_version};
use stride_scene::Scene;

use crate::app::{App, Outcome};
use crate::watch::watch;

/// Play a file in a browser, or draw it as a contact sheet, a GIF, a chart or a web page
#[derive(clap::Args)]
#[command(after_help = "Examples:
  stride preview walk.stride
  stride preview walk.stride -o walk.png --view side,front --from 2 --to 3
  stride preview hero.fbx -o run.gif --clip Run
  stride preview shot.stride -o shot.gif --camera main
  stride preview result.glb --with source.bvh
  stride preview new.glb -o new.svg --beside old.glb")]
pub(crate) struct Args {
    /// Any file that stride reads
    file: PathBuf,
    /// A .png, .gif, .svg or .html file [default: open the page in a browser, and follow every save]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Draw again on every save; with no --output, serve the page and open no browser
    #[arg(short, long)]
    watch: bool,
    /// The port to serve on [default: 7411, or any that is free]
    #[arg(long, conflicts_with = "output")]
    port: Option<u16>,
    /// Put three.js in the page, from this copy of its npm package, so that the page needs no network
    #[arg(long, value_name = "FOLDER")]
    three: Option<PathBuf>,
    #[command(flatten)]
    look: LookArgs,
}

pub(crate) fn run(args: &Args, app: &App) -> Result<Outcome> {
    let kind = args.output.as_deref().map(|output| kind_of(output, args.look.onion)).transpose()?.flatten();
    for flag in args.look.unused(kind).chain((args.three.is_some() && kind.is_some()).then_some("--three")) {
        let message = format!("{flag} does nothing for this kind of preview");
        app.console.diagnostics(&[Diagnostic::warning("unused-flag", message)]);
    }
    let Some(output) = &args.output else { return serve(args, app) };
    if kind.is_none() {
        tell_of_network(args, app);
    }
    let round = || {
        let bar = app.console.progress(args.file.display().to_string());
        let advance = |done, total| bar.set(done, total);
        let job = app.job().with_progress(&advance);
        let bytes = match kind {
            Some(kind) => draw(args, kind, &job),
            None => player(args, app).and_then(|player| Ok(player.html(Some(&model(args, &job)?)).into())),
        };
        app.console.diagnostics(&job.take_warnings());
        (bytes.and_then(|bytes| save(output, bytes, &job, app)), job.inputs())
    };
    if args.watch { watch(app, round) } else { round().0 }
}

/// None for the page.
fn kind_of(output: &Path, onion: bool) -> Result<Option<PictureKind>> {
    match output.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "png" => Ok(Some(if onion { PictureKind::Onion } else { PictureKind::Sheet })),
        "gif" => Ok(Some(PictureKind::Animation)),
        "svg" => Ok(Some(PictureKind::Chart)),
        "html" | "htm" => Ok(None),
        _ => {
            let unknown = Diagnostic::error("unknown kind of preview").in_file(output);
            Err(unknown.hint("end its name with .png, .gif, .svg or .html").into())
        }
    }
}

fn draw(args: &Args, kind: PictureKind, job: &Job) -> Result<Vec<u8>> {
    let scene = job.load(&args.file)?;
    let options = args.look.options(&scene).map_err(|error| error.in_file(&args.file))?;
    let drawn = if let Some(path) = &args.look.with {
        picture::draw_pair([(&name_of(&args.file), &scene), (&name_of(path), &job.load(path)?)], kind, &options)
    } else {
        let other = args.look.beside.as_deref().map(|path| job.load(path)).transpose()?;
        picture::draw(&scene, other.as_ref(), kind, &options)
    };
    drawn.map_err(|error| refusal(error, &args.file))
}

fn model(args: &Args, job: &Job) -> Result<PageScene> {
    let of = |path: &Path, options: &dyn Fn(&Scene) -> Result<PictureOptions>| {
        let mut scene = job.load(path)?;
        PageScene::prepare(&mut scene);
        let glb = job.encode(&scene, &path.with_extension("glb"))?.pop().map(|main| main.bytes).unwrap_or_default();
        let options = options(&scene).map_err(|error| error.in_file(path))?;
        PageScene::new(&name_of(path), &scene, &glb, &options).map_err(|error| refusal(error, path))
    };
    let model = of(&args.file, &|scene| args.look.options(scene))?;
    let companion = args.look.with.as_deref().map(|path| of(path, &|_| Ok(PictureOptions::default()))).transpose()?;
    Ok(companion.into_iter().fold(model, PageScene::with))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

fn refusal(error: picture::PictureError, file: &Path) -> Error {
    Diagnostic { hints: error.hint.into_iter().collect(), ..Diagnostic::error(error.message).in_file(file) }.into()
}

fn player(args: &Args, app: &App) -> Result<EmptyPage> {
    let Some(folder) = &args.three else { return Ok(EmptyPage::online()) };
    let version = three_version();
    let hint = format!("run `npm install three@{version}`, and give `--three node_modules/three`");
    let read = |path: &str| {
        let hinted = |error: Error| Error(error.0.into_iter().map(|diagnostic| diagnostic.hint(&hint)).collect());
        app.job().read(&folder.join(path)).map_err(hinted)
    };
    let package: serde_json::Value = serde_json::from_slice(&read("package.json")?).unwrap_or_default();
    let player = EmptyPage::offline(read)?;
    if package["version"] != version {
        let message = format!("the page was made for three.js {version}, and may not work with this one");
        app.console.diagnostics(&[Diagnostic::warning("three-version", message).in_file(folder).hint(&hint)]);
    }
    Ok(player)
}

fn save(output: &Path, bytes: Vec<u8>, job: &Job, app: &App) -> Result<Outcome> {
    // `-o fox.png` is a natural thing to type beside a `fox.fbx` whose texture is `fox.png`.
    app.save_made_by(job, &[Output { path: output.into(), bytes }])?;
    app.console.field("output", &output.to_string_lossy());
    app.console.status(&format!("wrote {}", output.display()));
    Ok(Outcome::Done)
}

fn serve(args: &Args, app: &App) -> Result<Outcome> {
    if !args.watch {
        // With no flag to say that the file is yet to come, a missing one is a slip.
        app.job().read(&args.file)?;
    }
    let file = std::path::absolute(&args.file).unwrap_or_default().display().to_string();
    let server = Server::start(args.port, player(args, app)?.html(None), file)
        .map_err(|error| Diagnostic::error(format!("cannot serve the page: {error}")).hint("choose another --port"))?;
    let address = format!("http://{}/", server.address);
    app.console.print(&format!("{address}\n"));
    tell_of_network(args, app);
    if !args.watch && std::io::stdout().is_terminal() {
        // With no browser to open, there is still the address.
        drop(open::that_detached(&address));
    }
    watch(app, || {
        server.begin();
        let job = app.job();
        let (model, warnings) = (model(args, &job), job.take_warnings());
        app.console.diagnostics(&warnings);
        app.console.field("address", &address);
        let result = model.as_ref().map(|_| Outcome::Done).map_err(Error::clone);
        server.publish(model.map(|model| model.json()).map_err(|error| error.to_string()), Error(warnings).to_string());
        (result, job.inputs())
    })
}

fn tell_of_network(args: &Args, app: &App) {
    if args.three.is_none() {
        app.console
            .status(&format!("the page needs a network, to load three.js from {CDN}; with --three it needs none"));
    }
}
