//! Short files that ask for too much.

use stride_host::Limit;

use super::{Project, RIG, format};

#[track_caller]
fn refused(text: &str, cause: &str) {
    let errors = Project::default().errors(text);
    assert!(
        errors.contains(cause) && errors.matches("error").count() <= 2,
        "{}",
        &errors[..errors.floor_char_boundary(2000)]
    );
}

/// A line for each number, after the first.
fn lines(first: &str, count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..=count).fold(first.to_owned(), |text, number| text + "\n" + &line(number, number - 1))
}

#[test]
fn nesting_is_bounded() {
    for opening in ["(", "[", "-", "abs(", "a["] {
        refused(&format!("let x = {}1", opening.repeat(20_000)), "--limit nesting=65");
    }
    refused(&format!("let x = [1]{}", "[0]".repeat(20_000)), "--limit nesting=65");
    refused(&format!("let x = {}", "\"{".repeat(20_000)), "--limit nesting=65");
    refused(&"for i in 0..1 {".repeat(20_000), "--limit nesting=65");
    refused(&lines("let a0 = 1", 100, |next, last| format!("let a{next} = [a{last}]")), "--limit nesting=65");
}

#[test]
fn no_override_overflows_the_stack() {
    let mut project = Project::default();
    project.limits.set(Limit::Nesting, u64::MAX);
    assert!(project.errors(&format!("let x = {}", "(".repeat(20_000))).contains("no limit allows"));
    project.spec(&format!("let x = {}1{}", "abs(".repeat(199), ")".repeat(199)));
}

#[test]
fn a_chain_of_used_files_is_bounded() {
    let chain = (0..100).fold(Project::default(), |project, i| {
        project.with(&format!("{i}.stride"), format!("use \"{}.stride\"", i + 1))
    });
    assert!(chain.errors("use \"0.stride\"").contains("--limit nesting=65"));
}

#[test]
fn loops_are_bounded_all_together() {
    refused("let a = [[0 for i in 0..1000] for j in 0..1000]", "passes through loops");
    refused("for i in 0..1e15 {}", "--limit loops=1000000000000000");
    refused("for i in 0..1000 { for j in 0..1000 { for k in 0..1000 {} } }", "passes through loops");
}

#[test]
fn doubling_is_bounded() {
    refused(
        &lines("let a0 = 1", 60, |next, last| format!("let a{next} = [a{last}, a{last}]")),
        "bytes of decoded data",
    );
    refused(
        &lines("let a0 = \"x\"", 60, |next, last| format!("let a{next} = \"{{a{last}}}{{a{last}}}\"")),
        "at most 4096 bytes",
    );
    refused(
        &format!("{RIG}for i in 0..2000 {{ scene \"s{{i}}\" {{}}, actor \"a{{i}}\" {{ rig: r }} }}"),
        "bytes of decoded data",
    );
}

#[test]
fn a_long_sum_is_not_deep() {
    let text = format!("path p {{ circle {{ radius: 1m{} }} }}", " + 1m".repeat(20_000));
    assert!(format!("{:?}", Project::default().spec(&format(text))).contains("radius: 20001.0"));
}

#[test]
fn the_solvers_limits_are_the_hosts() {
    refused(&format!("{RIG}scene {{ duration: 1e6s }}\nactor a {{ rig: r }}"), "--limit frames=");
}

#[test]
fn errors_are_bounded() {
    let errors = Project::default().describe("?\n".repeat(5000)).unwrap_err().0;
    assert_eq!((errors.len(), errors[200].message.as_str()), (201, "stopped after 200 errors"));
}
