//! Reads the size of an allocation's elements from the source, so that an address can be given as an index.

/// By the last declaration of the pointer `name` in `source`. It outranks a `sizeof`, which may be the very bug.
pub(super) fn of_pointer(source: &str, name: &str) -> Option<u32> {
    if name.is_empty() {
        return None;
    }
    let before_star = source.rmatch_indices(name).find_map(|(at, _)| {
        let ends_declarator = source[at + name.len()..].trim_start().starts_with([',', ';', '=', ')']);
        source[..at].trim_end().strip_suffix('*').filter(|_| ends_declarator)
    });
    let front = before_star?.trim_end();
    // In `float *a, *name` the type stands before the other declarators; in `(int n, float *name)` after them.
    let shares_type = front.ends_with(',');
    let mut depth = 0;
    let is_start = |c: char| {
        depth += i32::from(")}".contains(c)) - i32::from("({".contains(c));
        depth < 0 || c == ';' || c == '\n' || (c == ',' && !shares_type)
    };
    let declaration = front.rsplit(is_start).next()?;
    of_type(if shares_type { declaration.split(['*', ',', '=', '[']).next()? } else { declaration })
}

/// By the `sizeof` among the arguments of the line's allocating call.
pub(super) fn of_sizeof(line: &str) -> Option<u32> {
    let call = line.split_once("lloc")?.1.split(';').next()?;
    of_type(call.split_once("sizeof(")?.1.split_once(')')?.0)
}

fn of_type(text: &str) -> Option<u32> {
    if text.contains(['*', '<', '>']) {
        return None;
    }
    // In this order, since `unsigned char` and `long int` have the size of their rarer word.
    let sizes: [(&[&str], u32); 4] = [
        (&["char", "bool"], 1),
        (&["short"], 2),
        (&["double", "long", "size_t"], 8),
        (&["int", "unsigned", "float"], 4),
    ];
    sizes.iter().find(|(words, _)| text.split_whitespace().any(|word| words.contains(&word))).map(|&(_, bytes)| bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointers_elements_have_its_declared_type() {
        for (source, bytes) in [
            ("double *d;", Some(8)),
            ("int n;\r\n  const unsigned char* d = nullptr;", Some(1)),
            ("int main() { double x[2] = {1, 2}, *d;", Some(8)),
            ("short int *a, *d, *dd;", Some(2)),
            ("void f(int n, long int *d) { x = y * d[0];", Some(8)),
            ("void f(double *d) {}\nfloat *d;", Some(4)),
            ("void f(int n, Point *d) {", None),
            ("float **d;", None),
            ("std::pair<char, unsigned int> *d;", None),
            ("double *dd;", None),
        ] {
            assert_eq!(of_pointer(source, "d"), bytes, "{source}");
        }
    }

    #[test]
    fn only_the_allocating_calls_own_sizeof_counts() {
        assert_eq!(of_sizeof("n = sizeof(char); cudaMalloc(&s.d, n * sizeof(unsigned long long));"), Some(8));
        assert_eq!(of_sizeof("cudaMalloc(&s.d, 160); cudaMemset(s.d, 0, 20 * sizeof(float));"), None);
        assert_eq!(of_sizeof("cudaMalloc(&s.rows, n * sizeof(float *));"), None);
    }
}
