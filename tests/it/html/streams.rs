//! The player of a race between streams, or between the host and a stream.

use serde_json::{Value, json};

use super::programs::run;
use super::{each, fault, items, marked, script};

/// The player of a program whose `main` has these statements from line 9 on, with streams `a` and `b` and an event.
fn player(statements: &str) -> Value {
    let (_, page) = run(&format!(
        "__global__ void fill(int *x) {{ x[threadIdx.x] = 1; }}
        __global__ void use(int *x) {{ x[64] = x[3]; }}
        int main() {{
            int *x;
            cudaStream_t a, b;
            cudaEvent_t done;
            cudaMallocManaged(&x, 400);
            cudaStreamCreate(&a), cudaStreamCreate(&b), cudaEventCreate(&done);
            {statements}
        }}"
    ));
    script(&page)[0].take()
}

/// Each step's moves, as `row action`.
fn columns(version: &Value) -> Vec<String> {
    let name = |it: &Value| {
        let row = &version["rows"][it["row"].as_u64().unwrap() as usize]["name"];
        format!("{} {}", row.as_str().unwrap(), it["action"].as_str().unwrap())
    };
    let column = |step: &Value| items(&step["moves"]).iter().map(name).collect::<Vec<_>>().join(", ");
    items(&version["schedules"][0]["steps"]).iter().map(column).collect()
}

#[test]
fn an_event_that_is_recorded_too_early_is_shown_before_the_work_that_it_misses() {
    let version = player(
        "cudaEventRecord(done, a);
        fill<<<1, 32, 0, a>>>(x);
        cudaStreamWaitEvent(b, done);
        use<<<1, 1, 0, b>>>(x);
        cudaDeviceSynchronize();",
    );
    assert_eq!(each(&version["rows"], "name"), json!(["host", "a", "b"]));
    assert_eq!(columns(&version), ["a event", "a kernel", "b wait", "b kernel", "host wait, a finished, b finished"]);
    let (rows, schedule) = (&version["rows"], &version["schedules"][0]);
    assert_eq!(marked(&version, schedule), [(&rows[2], "kernel", 12), (&rows[1], "kernel", 10)]);
    assert_eq!(schedule["steps"][2]["moves"][0]["detail"], "after line 9");
    assert_eq!(fault(&version)["text"], "The host queues `use` in stream `b`. `use` reads `x[3]` on line 2.");
    assert!(fault(&version)["note"]["text"].as_str().unwrap().contains("record the event after `fill`"));
}

#[test]
fn the_hosts_access_stands_between_the_wrong_wait_and_the_right_one() {
    let version = player(
        "fill<<<1, 32, 0, a>>>(x);
        cudaStreamSynchronize(b);
        int seen = ((volatile int *)x)[5];
        cudaStreamSynchronize(a);
        return seen;",
    );
    assert_eq!(columns(&version), ["a kernel", "host wait", "host read", "host wait, a finished"]);
    let rows = &version["rows"];
    assert_eq!(marked(&version, &version["schedules"][0]), [(&rows[0], "read", 11), (&rows[1], "kernel", 9)]);
    assert!(fault(&version)["note"]["text"].as_str().unwrap().contains("`cudaStreamSynchronize(a)`"));
}

#[test]
fn both_sides_are_shown_however_many_calls_and_streams_lie_between() {
    let version = player(
        "fill<<<1, 32, 0, a>>>(x);
        for (int i = 0; i < 100; i++) { cudaStream_t own; cudaStreamCreate(&own); cudaEventRecord(done, own); }
        for (int i = 0; i < 100; i++) cudaEventRecord(done, b);
        use<<<1, 1, 0, b>>>(x);
        cudaDeviceSynchronize();",
    );
    let (columns, schedule) = (columns(&version), &version["schedules"][0]);
    assert_eq!((columns.len(), &schedule["steps"][1]["edge"]), (40, &json!("163 calls later")));
    assert_eq!(marked(&version, schedule).iter().map(|mark| mark.2).collect::<Vec<_>>(), [12, 9]);
}
