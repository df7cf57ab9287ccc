//! Commands that are no compiler driver.

use super::{Mock, Project};

#[test]
fn a_script_around_the_driver_runs_once_with_all_its_effects() {
    let project = Project::new("one");
    for name in ["site/mpicxx", "site/icpx", "bin/clang"] {
        project.script(name, "echo wrapper >> log; bin/icpx \"$@\" && echo ', signed' >> app");
        let link = project.finish(&mut project.kerf(&format!("run {name} -o app in.ll")));
        assert_eq!(
            (link.log, &*link.program),
            (vec!["wrapper".into(), "driver".into()], "by the driver, signed\n")
        );
    }
}

#[test]
fn a_binary_that_only_has_the_drivers_name_is_not_asked() {
    let project = Project::new("one");
    let mut copy = project.0.command("install", "-D");
    assert!(copy.arg(Mock::Program.path()).arg("site/icpx").status().unwrap().success());
    let link = project.finish(&mut project.kerf("run --explain site/icpx -o app in.ll"));
    assert_eq!((link.log, &*link.program), (vec!["driver".into()], "by the driver"));
    assert!(link.printed.contains("it is no SYCL compiler's driver"));
}

#[test]
fn any_other_command_gets_just_its_own_arguments() {
    let project = Project::new("one");
    assert_eq!(project.finish(&mut project.kerf("run echo a b")).printed, "a b\n");
    assert_eq!(project.finish(&mut project.kerf("run mkdir once")).status, Some(0));
}
