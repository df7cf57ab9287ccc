//! Stock LLVM as a judge. Starting its tools for each module would take fifty times as long.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};

pub struct Judge {
    version: u32,
    process: Child,
}

/// What LLVM gives, or why it refuses.
pub type Answer = Result<Vec<u8>, String>;

impl Judge {
    pub fn new(version: u32) -> Self {
        let library = format!("libLLVM-{version}.so");
        let process = (Command::new("python3").args(["-c", include_str!("judge.py"), &library]))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut judge = Self { version, process: process.expect("this test needs python3") };
        assert!(judge.exchange(b't', b"").is_ok(), "this test needs {library}");
        judge
    }

    pub fn bitcode(&mut self, module: &[u8]) -> Answer {
        self.ask(b'b', module)
    }

    pub fn text(&mut self, module: &[u8]) -> Answer {
        self.ask(b't', module)
    }

    /// The text of what `llvm-link` makes of this bitcode alone.
    pub fn linked(&mut self, bitcode: &[u8]) -> Answer {
        self.ask(b'l', bitcode)
    }

    pub fn verdict(&mut self, module: &[u8]) -> Answer {
        self.ask(b'v', module)
    }

    fn ask(&mut self, letter: u8, module: &[u8]) -> Answer {
        self.exchange(letter, module).unwrap_or_else(|_| {
            *self = Self::new(self.version);
            Err("LLVM crashed".into())
        })
    }

    fn exchange(&mut self, letter: u8, module: &[u8]) -> io::Result<Answer> {
        let request = [&[letter][..], &(module.len() as u32).to_le_bytes(), module].concat();
        self.process.stdin.as_mut().unwrap().write_all(&request)?;
        let (answers, mut head) = (self.process.stdout.as_mut().unwrap(), [0; 5]);
        answers.read_exact(&mut head)?;
        let [status, len @ ..] = head;
        let mut data = vec![0; u32::from_le_bytes(len) as usize];
        answers.read_exact(&mut data)?;
        Ok(if status == b'+' { Ok(data) } else { Err(String::from_utf8_lossy(&data).into()) })
    }
}

impl Drop for Judge {
    fn drop(&mut self) {
        // It ends when its input does.
        _ = self.process.wait();
    }
}
