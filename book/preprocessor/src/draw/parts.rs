//! The pieces that directives build their HTML from: figures, tables, bars and numbers.

use warplings::lesson::Params;
use warplings::report::html::escape;

/// `body` and `caption` are HTML.
pub fn figure(class: &str, body: &str, caption: &str) -> String {
    format!(r#"<figure class="picture {class}">{body}<figcaption>{caption}</figcaption></figure>"#)
}

/// Cells of HTML under their headings. A heading that starts with `>` aligns its column to the right.
pub fn table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let row = |tag: &str, cells: Vec<String>| {
        let cell = |(heading, html): (&&str, String)| {
            format!("<{tag}{}>{html}</{tag}>", if heading.starts_with('>') { r#" class="number""# } else { "" })
        };
        format!("<tr>{}</tr>", headings.iter().zip(cells).map(cell).collect::<String>())
    };
    let top = row("th", headings.iter().map(|heading| heading.trim_start_matches('>').into()).collect());
    let body: String = rows.into_iter().map(|cells| row("td", cells)).collect();
    scrolling(&format!(r#"<table class="facts"><thead>{top}</thead><tbody>{body}</tbody></table>"#))
}

/// Lets something wide scroll, by keyboard too.
pub fn scrolling(html: &str) -> String {
    format!(r#"<div class="scrolls" tabindex="0">{html}</div>"#)
}

/// One row of a bar chart. Its texts are HTML.
pub struct Bar {
    pub label: String,
    pub size: f64,
    pub value: String,
    /// `good`, `doubtful`, `bad` or `other`.
    pub tone: &'static str,
}

/// The full width stands for `whole`, or for the longest bar if that is more.
pub fn bars(bars: &[Bar], whole: f64) -> String {
    let longest = bars.iter().map(|bar| bar.size).fold(whole.max(f64::MIN_POSITIVE), f64::max);
    let row = |Bar { label, size, value, tone }: &Bar| {
        let bar = format!(r#"<span class="bar" style="--share:{:.4}"></span>"#, size / longest);
        format!(r#"<div class="label">{label}</div><div class="measure {tone}">{bar}{value}</div>"#)
    };
    format!(r#"<div class="bars">{}</div>"#, bars.iter().map(row).collect::<String>())
}

pub fn code(text: &str) -> String {
    format!("<code>{}</code>", escape(text))
}

/// A case's name with its parameters.
pub fn case(name: &str, params: &Params) -> String {
    if params.is_empty() { code(name) } else { format!("{} ({})", code(name), sizes(params)) }
}

pub fn sizes(params: &Params) -> String {
    let spell = |(name, value): (&String, &i64)| {
        format!("{name}&nbsp;=&nbsp;{}{}", if *value < 0 { "-" } else { "" }, grouped(value.unsigned_abs()))
    };
    params.iter().map(spell).collect::<Vec<_>>().join(", ")
}

/// A whole number with commas between its thousands.
pub fn grouped(number: impl Into<u64>) -> String {
    match number.into() {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", grouped(large / 1000), large % 1000),
    }
}

/// A measurement, to three significant digits or to the unit.
pub fn rounded(value: f64) -> String {
    if value >= 100.0 || value <= 0.0 {
        return grouped(value.round() as u64);
    }
    format!("{value:.*}", (2.0 - value.log10().floor()) as usize)
}

/// A count with its noun: `1 run`, `2 runs`.
pub fn counted(count: impl Into<u64>, noun: &str) -> String {
    let count = count.into();
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::rounded;

    #[test]
    fn measurements_keep_three_digits() {
        assert_eq!([0.0, 0.06123, 2.0, 21.44, 1_470_003.6].map(rounded), ["0", "0.0612", "2.00", "21.4", "1,470,004"]);
    }
}
