//! The three forms of lesson, and how the two with host code get their inputs and give their outputs.

use serde::Deserialize;

use super::format::Shape;
use super::plan::Statement;
use super::{Array, Buffer, Expr, Format, Lesson, Manifest, Memory, Params, Plan};

/// What the student writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// Kernels, which the plan launches. No host code runs.
    Kernels,
    /// A host function too, which the plan calls.
    Function,
    /// `main` too.
    Program,
}

/// The `[program]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Invocation {
    /// An expression in braces stands for its value.
    #[serde(default)]
    arguments: Vec<String>,
}

/// The file in which a program gets or gives a buffer.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BufferFile {
    pub name: String,
    format: Option<Format>,
    /// Numbers that come before the elements, such as the sizes.
    #[serde(default)]
    header: Vec<Expr>,
    /// For an output in text: its numbers are those that follow these words.
    after: Option<String>,
}

impl BufferFile {
    pub const STDIN: &str = "stdin";
    pub const STDOUT: &str = "stdout";

    fn format(&self) -> Format {
        self.format.unwrap_or(Format::of(&self.name))
    }

    pub fn write(&self, buffer: &Buffer, array: &Array, params: &Params) -> Result<Vec<u8>, String> {
        let header = self.header.iter().map(|number| number.eval(params)).collect::<Result<_, _>>()?;
        let row = buffer.row.as_ref().map(|row| row.length(params)).transpose()?;
        self.format().encode(array, &Shape { header, row })
    }

    /// The output that a program has left, or words that go on from the file's name to say what is wrong.
    pub fn read(&self, bytes: &[u8], like: &Array) -> Result<Array, String> {
        let array = match (&self.after, self.format()) {
            (Some(words), _) => Format::numbers_after(words, bytes, self.header.len() + like.len(), like.ty())?,
            (None, Format::Raw) => {
                Format::Raw.decode(bytes.get(4 * self.header.len()..).unwrap_or_default(), like.ty())?
            }
            (None, format) => format.decode(bytes, like.ty())?,
        };
        let skipped = if self.format() == Format::Text { self.header.len() } else { 0 };
        if array.len() != skipped + like.len() {
            return Err(format!("has {} values, and should have {}", array.len(), skipped + like.len()));
        }
        Ok(Array::from_bytes(like.ty(), &array.bytes()[skipped * like.ty().bytes()..]))
    }
}

impl Invocation {
    pub fn arguments(&self, params: &Params) -> Result<Vec<String>, String> {
        let fill = |argument: &String| {
            let (mut filled, mut rest) = (String::new(), argument.as_str());
            while let Some((before, (expr, after))) =
                rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
            {
                (filled, rest) = (format!("{filled}{before}{}", Expr::from_text(expr)?.eval(params)?), after);
            }
            Ok(filled + rest)
        };
        self.arguments.iter().map(fill).collect()
    }
}

impl Lesson {
    pub(crate) fn form(&self) -> Form {
        self.manifest.form()
    }
}

impl Manifest {
    pub(super) fn form(&self) -> Form {
        match (&self.program, self.plan.statements.last()) {
            (Some(_), _) => Form::Program,
            (None, Some(Statement::Call(_))) => Form::Function,
            (None, _) => Form::Kernels,
        }
    }

    /// Checks the keys that belong to one form. A program's plan is then its command line, which is given every buffer.
    pub(super) fn settle_form(&mut self) -> Result<(), String> {
        let form = self.form();
        let plans = || self.stages.iter().filter_map(|stage| stage.plan.as_ref()).chain([&self.plan]);
        let only_calls = |plan: &Plan| {
            let prepares = |statement: &Statement| {
                matches!(statement, Statement::Let(..) | Statement::Scratch(..) | Statement::Zero(_))
            };
            matches!(&plan.statements[..], [before @ .., Statement::Call(_)] if before.iter().all(prepares))
        };
        let why = match form {
            Form::Kernels if self.plan.statements.is_empty() => "it needs a `plan`, or a `[program]` table",
            Form::Kernels if !self.files.is_empty() => "`files` is for a lesson with host code",
            Form::Kernels if self.min_overlap.is_some() => "`min_overlap` is for a lesson with host code",
            Form::Function if !only_calls(&self.plan) => {
                "before a plan's call, there can be only `let`, `scratch` and `zero`"
            }
            Form::Program if !self.plan.statements.is_empty() => "a lesson with a `[program]` has no `plan`",
            Form::Function | Form::Program if plans().count() > 1 => "with host code, a stage has no `plan` of its own",
            Form::Kernels if plans().any(Plan::has_call) => {
                "the call of a host function must be the plan's last statement"
            }
            _ => "",
        };
        if !why.is_empty() {
            return Err(why.into());
        }
        self.buffers.iter().try_for_each(|it| fits(it, form).map_err(|why| format!("buffer `{}`: {why}", it.name)))?;
        if let Some(Invocation { arguments }) = &self.program {
            let has_stdin =
                self.buffers.iter().flat_map(|buffer| &buffer.file).any(|file| file.name == BufferFile::STDIN);
            let text = format!("./program {}{}", arguments.join(" "), if has_stdin { " < INPUT" } else { "" });
            self.plan = Plan::of_program(text, &self.buffers);
        }
        Ok(())
    }
}

fn fits(buffer: &Buffer, form: Form) -> Result<(), &'static str> {
    let is_plain = |name: &str| !name.contains('/') && !name.starts_with('.') && !name.is_empty();
    Err(match (form, buffer.memory, &buffer.file) {
        (Form::Program, Memory::Device, Some(file)) => match file.format() {
            _ if !is_plain(&file.name) => "its file needs a plain name, with no folder",
            _ if buffer.output && buffer.input.is_some() => {
                "for a program, a buffer is an input or an output, and not both"
            }
            _ if file.name == [BufferFile::STDOUT, BufferFile::STDIN][usize::from(buffer.output)] => {
                "inputs come on stdin, and outputs go to stdout"
            }
            format if file.after.is_some() && (format != Format::Text || !buffer.output) => {
                "`after` is for an output in text"
            }
            Format::Ppm | Format::Pgm if buffer.row.is_none() => {
                "an image needs a `row`: the values in one row of pixels"
            }
            Format::Ppm | Format::Pgm | Format::Npy if !file.header.is_empty() => "that format has a header of its own",
            _ => return Ok(()),
        },
        (Form::Program, _, None) => "a program gets or gives it in a file, so add `file = { name = \"…\" }`",
        (_, Memory::Device, Some(_)) => "`file` is for a lesson with a `[program]`",
        (_, Memory::Device, None) | (Form::Kernels, Memory::Constant, None) => return Ok(()),
        (Form::Function, Memory::Host | Memory::Pinned | Memory::Managed, None) => return Ok(()),
        _ => "`constant` memory is for a lesson of kernels, and `host`, `pinned` and `managed` for a host function",
    })
}
