//! Turns the log of a failed compilation into findings on the user's own lines.

use super::names::{Names, STEM};
use super::{CompileError, Headers, Options, Source, process};
use crate::finding::{Finding, Kind, Location};

const MOST_ERRORS: usize = 10;
const MOST_NOTES: usize = 6;
const MESSAGE_CHARS: usize = 600;
const TEXTURE_REFERENCES: &str = "textures (`texture<…>`, which CUDA 12 removed) are not supported";
const PYTHON_HEADERS: [&str; 5] = ["torch/", "ATen/", "c10/", "pybind11/", "Python.h"];
const OUT_OF_MEMORY: [&str; 5] =
    ["out of memory", "memory exhausted", "bad_alloc", "cannot allocate memory", "failed to map segment"];

/// One line of the log that starts with a place.
struct Message<'a> {
    path: &'a str,
    line: u32,
    column: u32,
    /// `None` for a warning or a remark.
    error: Option<&'a str>,
}

pub(super) fn explain(log: &str, source: &Source, options: &Options, names: &Names) -> CompileError {
    let findings = findings(log, source, options, names);
    // Indented lines quote the source, and an error at a place may quote it too.
    let own_words = || log.lines().filter(|line| !line.starts_with(' ') && parse(line).is_none());
    if own_words().any(|line| OUT_OF_MEMORY.iter().any(|sign| line.to_lowercase().contains(sign))) {
        return CompileError::OutOfMemory(options.memory_bytes);
    }
    if !findings.is_empty() && !log.contains("No space left on device") {
        return CompileError::Rejected(findings);
    }
    // The optimiser's errors, such as too much shared memory or an undefined device function, have no line.
    let unplaced = own_words().find_map(|line| {
        let (tool, message) = line.split_once("rror: ").or_else(|| line.split_once("error   : "))?;
        (tool.starts_with("<command-line>") || tool == "E" || tool.starts_with(STEM)).then_some(message)
    });
    match unplaced {
        Some(message) => CompileError::Rejected(vec![Finding::error(Kind::CompileError, shorten(message))]),
        None => CompileError::Failed(process::last_words(log).replace(&format!("{STEM}.cu"), &source.name)),
    }
}

/// As [`explain`], for the linker's log.
pub(super) fn explain_link(log: &str, names: &Names) -> CompileError {
    let mut findings = Vec::new();
    for (place, mut finding) in log.lines().filter_map(link_error) {
        let place = place.rsplit(": ").next().and_then(|place| place.split(":(").next()?.rsplit_once(':'));
        let place = place.and_then(|(path, line)| Some((names.of(path), line.parse().ok()?)));
        finding.locations.extend(place.map(|(file, line)| Location { file, line, ..Location::default() }));
        if findings.len() < MOST_ERRORS && findings.iter().all(|known: &Finding| known.message != finding.message) {
            findings.push(finding);
        }
    }
    if findings.is_empty() { CompileError::Failed(process::last_words(log)) } else { CompileError::Rejected(findings) }
}

/// What a line of the linker's log blames the program for, after the place that it gives.
fn link_error(line: &str) -> Option<(&str, Finding)> {
    let markers = [": undefined reference to `", ": multiple definition of `", ": cannot find -l"];
    let (marker, (place, rest)) =
        markers.iter().enumerate().find_map(|(index, it)| Some((index, line.split_once(it)?)))?;
    let name = shorten(rest.split(if marker == 2 { ':' } else { '\'' }).next()?);
    let (message, help) = match marker {
        0 if name == "main" => (
            "the program has no `main` function".into(),
            "name the file that has it too, or write one that launches the kernels; `warplings check` judges a \
             lesson's kernel by itself",
        ),
        0 => (
            format!("`{name}` is used, but never defined"),
            "name the file that defines it too, or its library with `-l`",
        ),
        1 => (
            format!("`{name}` is defined in more than one file"),
            "name each source once, and leave out those that another one includes",
        ),
        _ => (format!("the library `{name}` was not found"), "install it, or name its folder with `-L`"),
    };
    Some((place, Finding::error(Kind::CompileError, message).help(help)))
}

fn findings(log: &str, source: &Source, options: &Options, names: &Names) -> Vec<Finding> {
    let lines: Vec<_> = log.lines().collect();
    let mut findings = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some(Message { path, line, column, error: Some(error) }) = parse(line) else { continue };
        let mut finding = classify(&error.replace(&format!("{STEM}.cu"), &source.name), options);
        let mut places = vec![Location { file: names.of(path), line, column, label: String::new() }];
        // The front end indents its notes further than the source that it quotes, and has a caret under that.
        let details: Vec<_> = lines[index + 1..].iter().take_while(|line| line.starts_with(' ')).collect();
        for (at, detail) in details.iter().enumerate() {
            let is_caret = |at: usize| details.get(at).is_some_and(|line| line.trim() == "^");
            if is_caret(at) || is_caret(at + 1) || !detail.starts_with("          ") {
                continue;
            }
            if let Some((_, place)) = detail.rsplit_once(" at line ").filter(|_| detail.contains("instantiation of")) {
                let (line, path) = place.split_once(" of ").unwrap_or((place, path));
                let (file, label) = (names.of(path.trim()), "instantiated from here".into());
                places.extend(line.trim().parse().ok().map(|line| Location { file, line, column: 0, label }));
            } else if finding.notes.len() < MOST_NOTES && !detail.contains("detected during") {
                finding.notes.push(shorten(&detail.trim().replace(&format!("{STEM}.cu"), &source.name)));
            }
        }
        let (library, own): (Vec<_>, Vec<_>) = places.into_iter().partition(|place| place.file.starts_with('<'));
        if let Some(header) = library.first() {
            finding.notes.push(format!("by way of {}, line {}", header.file, header.line));
        }
        finding.locations = own.into_iter().take(3).collect();
        if !findings.contains(&finding) {
            findings.push(finding);
        }
        if findings.len() == MOST_ERRORS {
            break;
        }
    }
    // Every use of a texture reference is an error too.
    if let Some(texture) = findings.iter().find(|finding| finding.message == TEXTURE_REFERENCES) {
        return vec![texture.clone()];
    }
    // Code with a plain error is at fault whatever else it uses.
    if findings.iter().any(|finding| finding.kind == Kind::CompileError) {
        findings.retain(|finding| finding.kind == Kind::CompileError);
    }
    findings
}

fn classify(error: &str, options: &Options) -> Finding {
    if error.contains("requires separate compilation mode") || error.contains("calling a __global__ function(") {
        return Finding::error(Kind::Unsupported, "dynamic parallelism (a launch from device code) is not supported")
            .help("launch the inner kernel from the host, or make it a `__device__` function");
    }
    if ["texture is not a template", "surface is not a template"].contains(&error) {
        return Finding::error(Kind::Unsupported, TEXTURE_REFERENCES).help("read through a plain pointer instead");
    }
    let missing = error.strip_suffix(": No such file or directory");
    if let Some(finding) = missing.and_then(|header| Headers::explain(&shorten(header))) {
        return finding;
    }
    if let Some(header) = missing.filter(|header| is_cuda_library(header)) {
        return Finding::error(Kind::Unsupported, format!("the library behind <{}> is not supported", shorten(header)))
            .help("of NVIDIA's libraries, the simulator has cuBLAS, cuRAND, NVTX, Thrust, CUB and libcu++");
    }
    if missing.is_some_and(|header| PYTHON_HEADERS.iter().any(|start| header.starts_with(start))) && !options.confined {
        return Finding::error(Kind::Unsupported, "an extension for Python or PyTorch is not supported").help(
            "copy the kernels into a file of their own, with a `main` that allocates their arrays and launches them",
        );
    }
    let finding = Finding::error(Kind::CompileError, shorten(error));
    if options.confined && (missing.is_some() || error.contains("cannot open source file")) {
        return finding.help("hand in your own headers too; other than those, only the course's, the standard and CUDA headers are there");
    }
    if missing.is_some_and(|header| header.starts_with("helper_")) {
        return finding.help("it comes with NVIDIA's samples: name their `Common` folder with `-I`");
    }
    finding
}

fn is_cuda_library(header: &str) -> bool {
    let libraries =
        ["cufft", "cusparse", "cusolver", "cudnn", "nccl", "npp", "nvml", "nvjpeg", "cufile", "nvrtc", "nvToolsExt"];
    libraries.iter().any(|library| header.starts_with(library)) && header.ends_with(".h") || header == "nvfunctional"
}

/// Reads the front end's `file(3): error: …` and the host compiler's `file:3:7: error: …`.
fn parse(text: &str) -> Option<Message<'_>> {
    if text.starts_with(' ') {
        return None;
    }
    text.match_indices(": ").find_map(|(at, _)| {
        let (place, rest) = (&text[..at], &text[at + 2..]);
        let (path, line, column) = if let Some((path, line)) = place.strip_suffix(')').and_then(|p| p.rsplit_once('('))
        {
            (path, line.parse().ok()?, 0)
        } else {
            let (front, last) = place.rsplit_once(':')?;
            match front.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?))) {
                Some((path, line)) => (path, line, last.parse().ok()?),
                None => (front, last.parse().ok()?, 0),
            }
        };
        let (severity, message) = rest.split_once(": ").unwrap_or(("", rest));
        Some(Message { path, line, column, error: severity.to_lowercase().contains("error").then_some(message) })
    })
}

fn shorten(text: &str) -> String {
    match text.char_indices().nth(MESSAGE_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
