use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output};

/// An empty folder to run commands in.
pub struct Shell(tempfile::TempDir);

impl Shell {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the default pendulum model in `m.safetensors`.
    pub fn with_model() -> Self {
        let shell = Self::new();
        shell.ok("train pendulum -o m.safetensors");
        shell
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shnn"));
        command.args(line.split(' ')).current_dir(self.0.path());
        command
    }

    /// Standard output and standard error of a command that must end with `code`.
    #[track_caller]
    pub fn run(&self, line: &str, code: i32) -> (String, String) {
        let Output { status, stdout, stderr } = self.command(line).output().unwrap();
        let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
        assert!(
            status.code() == Some(code) && !stderr.contains("panicked"),
            "shnn {line}: {status}\n{stderr}"
        );
        (stdout, stderr)
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.run(line, 0).0
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }
}

/// The header and the numbers of a CSV.
pub fn table(text: &str) -> (&str, Vec<Vec<f64>>) {
    let (header, body) = text.split_once('\n').unwrap();
    (header, body.lines().map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect())
}

/// Other people's files, which the project does not hold.
pub fn outside(name: &str) -> Option<Vec<u8>> {
    let Some(folder) = std::env::var_os("SHNN_OUTSIDE") else {
        // Written directly, since the harness hides what a passing test prints.
        let _ = writeln!(std::io::stderr(), "skipped the test of {name}: SHNN_OUTSIDE is not set");
        return None;
    };
    Some(
        std::fs::read(PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder).join(name))
            .unwrap(),
    )
}
