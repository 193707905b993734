//! Reads whose work a file or folder is from the name that Canvas or Moodle gave it.

use crate::grade::grades::Identity;

pub(super) struct Owner {
    pub who: Identity,
    pub late: bool,
    /// What the student called the file. It is empty for a folder of theirs.
    pub own_name: String,
}

impl Owner {
    pub fn named(name: &str, own_name: &str) -> Self {
        Self { who: Identity { name: name.into(), ..Identity::default() }, late: false, own_name: own_name.into() }
    }

    /// The owner, if the name is one that a platform makes.
    pub fn on_platform(name: &str) -> Option<Self> {
        moodle(name).or_else(|| canvas(name))
    }
}

/// `{Full Name}_{id}_assignsubmission_{plugin}`, then perhaps `_` and a file's name.
fn moodle(name: &str) -> Option<Owner> {
    let (prefix, rest) = name.split_once("_assignsubmission_")?;
    let (name, id) = prefix.rsplit_once('_').unwrap_or((prefix, ""));
    let mut owner = Owner::named(name, rest.split_once('_').map_or("", |(_plugin, file)| file));
    owner.who.moodle_id = id.parse().ok();
    Some(owner)
}

/// `{name}_[LATE_]{user}_{attachment}_{file}`. A typed answer or a link has no attachment, and anonymous grading has
/// `anon_{code}` for the name and the user. The first pair of numbers is the one, since a file's name may hold more.
fn canvas(name: &str) -> Option<Owner> {
    let words: Vec<_> = name.split('_').collect();
    let number = |at: usize| words.get(at)?.parse::<u64>().ok();
    let file_after = |user: usize| match words.get(user + 1..)? {
        ["text.html" | "link.html"] => Some(words[user + 1].to_owned()),
        [_, file @ ..] if !file.is_empty() => number(user + 1).map(|_| file.join("_")),
        _ => None,
    };
    let anonymous = usize::from(words[0] == "LATE");
    if words.get(anonymous) == Some(&"anon")
        && let Some(file) = file_after(anonymous + 1)
    {
        return Some(Owner { late: anonymous == 1, ..Owner::named(&words[anonymous..anonymous + 2].join("_"), &file) });
    }
    let (user, file) = (1..words.len()).find_map(|at| Some((at, number(at).and(file_after(at))?)))?;
    let late = words[user - 1] == "LATE";
    let mut owner = Owner { late, ..Owner::named(&words[..user - usize::from(late)].join("_"), &file) };
    owner.who.canvas_id = number(user);
    Some(owner)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str) -> Option<(String, bool, String)> {
        Owner::on_platform(name).map(|owner| (owner.who.label(), owner.late, owner.own_name))
    }

    #[test]
    fn platforms_names_are_taken_apart() {
        for (name, label, late, file) in [
            ("okaforada_101_9001_max.cu", "okaforada (101)", false, "max.cu"),
            ("de_la_cruz_LATE_7_12_my_1_2_max-1.cu", "de_la_cruz (7)", true, "my_1_2_max-1.cu"),
            ("王芳_8_13_2_max.cu", "王芳 (8)", false, "2_max.cu"),
            ("ito_9_text.html", "ito (9)", false, "text.html"),
            ("LATE_anon_4Kx9b_15_max.cu", "anon_4Kx9b", true, "max.cu"),
            ("Zoë Park_31_assignsubmission_file", "Zoë Park (31)", false, ""),
            ("Zoë Park_31_assignsubmission_file_", "Zoë Park (31)", false, ""),
            ("Zoë Park_31_assignsubmission_file_a_1_2_max.cu", "Zoë Park (31)", false, "a_1_2_max.cu"),
        ] {
            assert_eq!(read(name), Some((label.into(), late, file.into())), "{name}");
        }
        for name in ["ada", "ada_max.cu", "ada_2026_max.cu", "ada_1_2", "LATE", ""] {
            assert_eq!(read(name), None, "{name}");
        }
    }
}
