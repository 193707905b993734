//! What `editor/judge.js` calls. Text goes each way as UTF-8 in this module's memory.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::error::Error;

use serde::Deserialize;
use warplings::Error::{Invalid, Withheld};
use warplings::replay::Error::Lesson;
use warplings::site::{self, Checked, Trial};

use crate::Compiled;

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    safe fn progress(done: u32, planned: u32);
    /// Gives the page its answer, as JSON.
    safe fn reply(start: *const u8, bytes: usize);
}

thread_local! {
    static INPUT: RefCell<Vec<u8>> = RefCell::default();
    static FILES: RefCell<BTreeMap<String, Vec<u8>>> = RefCell::default();
}

#[derive(Deserialize)]
struct Request {
    exercise: String,
    file: String,
    text: String,
    compiled: Compiled,
    trial: Option<Trial>,
}

/// Makes room for the input of the next call, and says where the page must write it.
#[unsafe(no_mangle)]
extern "C" fn input(bytes: usize) -> *mut u8 {
    INPUT.set(vec![0; bytes]);
    INPUT.with_borrow_mut(|input| input.as_mut_ptr())
}

/// Keeps one of the course's files. The input is its path, of so many bytes, and then its contents.
#[unsafe(no_mangle)]
extern "C" fn add_file(path_bytes: usize) {
    let mut path = INPUT.take();
    let contents = path.split_off(path_bytes);
    FILES.with_borrow_mut(|files| files.insert(String::from_utf8_lossy(&path).into(), contents));
}

/// Checks a kernel. The input is a [`Request`].
#[unsafe(no_mangle)]
extern "C" fn check() {
    // A panic ends in a trap, which says nothing of its cause.
    std::panic::set_hook(Box::new(|panic| send(Err(panic.to_string()))));
    send(judge().map_err(|error| error.to_string()));
}

fn judge() -> Result<Checked, Box<dyn Error>> {
    let Request { exercise, file, text, compiled, trial } = serde_json::from_slice(&INPUT.take())?;
    let lesson = site::exercise(&site::course(FILES.with_borrow(Clone::clone))?, &exercise)?;
    let on_run = |done, planned| progress(done as u32, planned as u32);
    site::check(&lesson, compiled.kernel(&file, text), trial.as_ref(), on_run).map_err(|error| match (error, trial) {
        // These blame the lesson's files, though in a trial it is the reader who chose the sizes.
        (Lesson(Invalid { message, .. }), Some(_)) => {
            format!("the lesson cannot run with these sizes ({message})").into()
        }
        (Lesson(Withheld { .. }), Some(_)) => "this copy of the course has the answers only for its own sizes".into(),
        (error, _) => error.into(),
    })
}

fn send(answer: Result<Checked, String>) {
    let json = serde_json::to_string(&answer).expect("it has no map whose keys are not text");
    reply(json.as_ptr(), json.len());
}
