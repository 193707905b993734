//! Draws where the lanes of one warp land in memory: sectors of global memory, or banks of shared memory.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use warplings::analysis::{Action, Event, Recording, Touch, TraceFilter};
use warplings::finding::Thread;

use super::parts::{code, counted, figure, grouped, scrolling};
use crate::directive::Directive;

const LANES: u32 = 32;
const BANKS: u64 = 32;
const WORD_BYTES: u64 = 4;
const SECTOR_WORDS: u64 = 8;

/// The lanes that touch each 4-byte word, by the word's place in its allocation.
type Words = BTreeMap<u64, BTreeSet<u32>>;

pub fn access(directive: &mut Directive<'_>) -> Result<String> {
    let staged = directive.stage()?;
    let line = staged.line_with(&directive.required("line")?)?;
    let runner = staged.runner(&staged.case(directive.option("case").as_deref())?.case, None)?;
    let threads = (0..LANES).map(|thread| Thread { block: 0, thread }).collect();
    let trace = Some(TraceFilter { threads, max_events: 1 << 18, ..TraceFilter::default() });
    let recording = Recording { profile: false, trace };
    let run = runner.observe(staged.stage, &staged.kernel, &runner.problems()[0], 0, recording)?;
    let mut events = run.trace.unwrap_or_default().events;
    events.retain(|event| event.line as usize == line && event.touch.is_some());
    ensure!(!events.is_empty(), "the first warp touches no memory on line {line}");

    // A line may load from one array and store to another. Each way of using each array is drawn once, at its widest.
    let mut widest: Vec<Request<'_>> = Vec::new();
    for request in events.chunk_by(|a, b| (a.launch, a.step) == (b.launch, b.step)).filter_map(Request::of) {
        match widest.iter_mut().find(|known| (known.action, known.array()) == (request.action, request.array())) {
            Some(known) if known.words.len() < request.words.len() => *known = request,
            Some(_) => {}
            None => widest.push(request),
        }
    }
    Ok(widest.iter().map(|request| request.draw(staged.name(), line)).collect())
}

/// One instruction of the warp.
struct Request<'a> {
    action: Action,
    first: &'a Touch,
    words: Words,
    /// How many different bytes the lanes touch.
    wanted: u64,
    /// Whether a lane moves more than one word.
    wide: bool,
}

impl<'a> Request<'a> {
    fn of(events: &'a [Event]) -> Option<Self> {
        let (mut words, mut bytes) = (Words::new(), BTreeMap::<u32, u64>::new());
        let mut wanted = BTreeSet::new();
        for event in events {
            let (touch, lane) = (event.touch.as_ref()?, event.thread.thread);
            *bytes.entry(lane).or_default() += u64::from(touch.bytes);
            wanted.extend(touch.offset..touch.offset.saturating_add(touch.bytes.into()));
            for word in touch.offset / WORD_BYTES..touch.offset.saturating_add(touch.bytes.into()).div_ceil(WORD_BYTES)
            {
                words.entry(word).or_default().insert(lane);
            }
        }
        let wide = bytes.values().any(|&bytes| bytes > WORD_BYTES);
        let wanted = wanted.len() as u64;
        Some(Self { action: events[0].action, first: events[0].touch.as_ref()?, words, wanted, wide })
    }

    fn array(&self) -> &'a str {
        self.first.element.name.split('[').next().unwrap_or_default()
    }

    fn draw(&self, stage: &str, line: usize) -> String {
        let (body, cost) = if self.first.shared { self.banks() } else { self.sectors() };
        let verb = match self.action {
            Action::Read => "reads",
            Action::Write => "writes",
            _ => "atomically updates",
        };
        let what = format!("The first warp of {} {verb} {} on line {line}", code(stage), code(self.array()));
        figure("access", &body, &format!("{what}: {cost}"))
    }

    fn sectors(&self) -> (String, String) {
        let sectors: BTreeSet<_> = self.words.keys().map(|word| word / SECTOR_WORDS).collect();
        let sector = |&sector: &u64| {
            let first = sector * SECTOR_WORDS;
            let words: String = (first..first + SECTOR_WORDS).map(|word| self.word(word, "good")).collect();
            format!(r#"<div class="sector"><small>byte {}</small>{words}</div>"#, grouped(first * WORD_BYTES))
        };
        let count = sectors.len() as u64;
        let cost = format!(
            "<b>{}</b>, so {} bytes move for the {} that it wants. Each strip is a 32-byte sector, and a number is \
             the lane that touches that word.",
            counted(count, "sector"),
            grouped(count * SECTOR_WORDS * WORD_BYTES),
            grouped(self.wanted),
        );
        (format!(r#"<div class="sectors">{}</div>"#, sectors.iter().map(sector).collect::<String>()), cost)
    }

    fn banks(&self) -> (String, String) {
        let in_bank = |bank| self.words.keys().copied().filter(move |word| word % BANKS == bank);
        let bank = |bank| {
            let tone = |depth| if depth == 0 || self.wide { "good" } else { "bad" };
            let words: String = in_bank(bank).enumerate().map(|(depth, word)| self.word(word, tone(depth))).collect();
            format!(r#"<div class="bank"><small>{bank}</small>{words}</div>"#)
        };
        let deepest = (0..BANKS).map(|bank| in_bank(bank).count()).max().unwrap_or(0);
        let cost = match deepest {
            1 => "no bank is asked for two different words, so it takes <b>one pass</b>".into(),
            _ if self.wide => format!("its lanes each want several words, and the busiest bank has <b>{deepest}</b>"),
            _ => format!("one bank is asked for {deepest} different words, so it takes <b>{deepest} passes</b>"),
        };
        let body = scrolling(&format!(r#"<div class="banks">{}</div>"#, (0..BANKS).map(bank).collect::<String>()));
        (
            body,
            format!("{cost}. Each column is one of the 32 banks, and a number is the lane that touches a word in it."),
        )
    }

    /// A box with the first lane that touches the word, and a `+` if others do too.
    fn word(&self, word: u64, tone: &str) -> String {
        let Some(lanes) = self.words.get(&word) else { return "<span></span>".into() };
        let names: Vec<_> = lanes.iter().map(u32::to_string).collect();
        let more = if names.len() > 1 { "+" } else { "" };
        format!(r#"<span class="{tone}" title="lane {}">{}{more}</span>"#, names.join(", "), names[0])
    }
}
