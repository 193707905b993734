//! Names the characters that come with code pasted from slides or a PDF, which look like those that C++ wants.

use crate::finding::{Finding, Kind};
use crate::lesson::Submission;

/// Each with its name, and what to type in its place.
const LOOKALIKES: [(&str, &str, &str); 7] = [
    ("\u{a0}\u{202f}", "a no-break space", "an ordinary space"),
    ("\u{2002}\u{2003}\u{2009}\u{3000}", "a typographic space", "an ordinary space"),
    ("\u{200b}\u{200c}\u{200d}\u{2060}\u{ad}", "an invisible character", "nothing"),
    ("“”„", "a curly quote", "`\"`"),
    ("‘’", "a curly apostrophe", "`'`"),
    ("–—−", "a long dash", "`-`"),
    ("；，（）", "a full-width sign", "the ASCII one"),
];

/// Adds to a compile error the first such character in the code of its line.
pub(super) fn explain(finding: Finding, sources: &Submission) -> Finding {
    let culprit = || {
        let place = finding.locations.first().filter(|_| finding.kind == Kind::CompileError)?;
        let text = sources.text_of(&place.file)?;
        let code = text.lines().nth((place.line as usize).checked_sub(1)?)?.split("//").next()?;
        let outside_strings = code.split('"').step_by(2);
        outside_strings.flat_map(str::chars).find_map(|c| Some((c, LOOKALIKES.iter().find(|it| it.0.contains(c))?)))
    };
    let Some((character, (_, name, instead))) = culprit() else { return finding };
    let message = format!("this line has {name} (U+{:04X}): {}", u32::from(character), finding.message);
    Finding { message, ..finding }.help(format!("it often comes with pasted code: delete it, and type {instead}"))
}
