//! Any bytes give a plan or a reason, and jobs that are printed as a driver does read back the same.
#![no_main]

#[expect(dead_code)]
#[path = "../../cli/launcher/src/jobs/job.rs"]
mod job;
#[path = "../../cli/launcher/src/driver/plan.rs"]
mod plan;

use job::Job;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let Ok(plan) = plan::parse(text) else { return };
    let mut printed = Vec::new();
    for job in &plan.jobs {
        for word in [job.program.as_os_str()].into_iter().chain(job.args.iter().map(|arg| &**arg)) {
            printed.extend(b" \"");
            for &byte in word.as_encoded_bytes() {
                printed.extend(b"\"\\$".contains(&byte).then_some(b'\\').into_iter().chain([byte]));
            }
            printed.push(b'"');
        }
        printed.push(b'\n');
    }
    assert_eq!(plan::parse(&printed).unwrap().jobs, plan.jobs);
});
