//! The list of lessons, and how to get the course.

use warplings::report::html::{escape, prose};

use super::parts::code;
use crate::sources::Sources;

pub fn lessons(sources: &Sources, to_root: &str) -> String {
    let item = |lesson: &warplings::lesson::Lesson| {
        let (name, manifest) = (lesson.name(), lesson.manifest());
        let link = format!(r#"<a href="{to_root}lessons/{name}.md">{}</a>"#, escape(&manifest.title));
        format!("<li>{link} {}<br>{}</li>", code(name), prose(&manifest.summary))
    };
    format!(r#"<ol class="course">{}</ol>"#, sources.lessons.iter().map(item).collect::<String>())
}

/// The commands that fetch the repository, if the book knows its address.
pub fn clone(sources: &Sources) -> String {
    let Some(address) = &sources.repository else {
        return "<p>Clone the repository of warplings with <code>git clone</code>, and go into its folder.</p>".into();
    };
    format!("<pre><code class=\"language-sh\">git clone {} warplings\ncd warplings\n</code></pre>", escape(address))
}
