//! Options as variables.

use super::Project;

#[test]
fn an_option_comes_from_its_variable_unless_it_is_given() {
    let project = Project::new("one");
    let link = |options, name, value| project.finish(project.command(options, "").env(name, value));
    for (value, is_on) in [("1", true), ("Yes\r", true), ("0", false), ("OFF", false), ("", false)]
    {
        assert_eq!(link("", "KERF_TIMINGS", value).printed.contains("total"), is_on, "{value:?}");
    }
    assert_eq!(link("", "KERF_STOCK", "Split").runs_of("sycl-post-link"), 1);
    assert_eq!(link("--stock split", "KERF_STOCK", "link").status, Some(0));
    assert_eq!(link("--no-cache", "KERF_JOB_PREFIX", "bin/remote x").log[0], "remote x");
    for (name, value) in
        [("KERF_JOBS", "many"), ("KERF_NO_CACHE", "perhaps"), ("KERF_STOCK", "lunch")]
    {
        let refused = link("", name, value);
        assert!(refused.status == Some(1) && refused.printed.contains(name), "{refused:?}");
    }
}

#[test]
fn one_variable_switches_kerf_off() {
    let project = Project::new("one");
    let link = project
        .finish(project.command("--timings", "").env("KERF_DISABLE", "1").env("KERF_JOBS", "many"));
    assert_eq!((&*link.printed, &*link.program), ("", "by the driver"));
}
