//! Where a run's model and its checkpoints go. Only the finished model replaces a file of the user's.

use crate::console::say;
use crate::failure::Outcome;
use crate::output::Output;
use shnn::Model;
use std::path::{Path, PathBuf};

pub struct Destination {
    /// The file that the user named, or else the first default name.
    path: PathBuf,
    named: Option<Output>,
    /// The file that this run has made for its checkpoints.
    own: Option<PathBuf>,
}

impl Destination {
    /// Without a `named` file, the model gets a new one that is named after its `source`.
    pub fn new<'a>(
        named: Option<&Path>,
        source: &Path,
        mut inputs: impl Iterator<Item = &'a PathBuf>,
    ) -> Outcome<Self> {
        let Some(path) = named else {
            let stem = source.file_stem().filter(|stem| *stem != "-").unwrap_or("model".as_ref());
            let path = PathBuf::from(format!("{}.safetensors", stem.to_string_lossy()));
            return Output::check_beside(&path).map(|()| Self { path, named: None, own: None });
        };
        let output = inputs.try_fold(Output::new(path)?, |output, input| output.apart_from(input))?;
        Ok(Self { path: path.into(), named: Some(output), own: None })
    }

    /// Where the finished model is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Saves `model` in a file of this run's own, and returns that.
    fn save_own(&mut self, model: &Model) -> Outcome<PathBuf> {
        if let Some(own) = &self.own {
            return Output::new(own)?.write(&model.to_bytes()).map(|()| own.clone());
        }
        let wanted = match &self.named {
            Some(output) if output.is_stream() => "checkpoint.safetensors".into(),
            Some(_) if self.path.exists() => self.path.with_extension("checkpoint.safetensors"),
            _ => self.path.clone(),
        };
        Ok(self.own.insert(Output::write_new(&wanted, &model.to_bytes())?).clone())
    }

    /// Saves the best weights so far, and returns where.
    pub fn checkpoint(&mut self, model: &Model) -> Outcome<PathBuf> {
        let is_first = self.own.is_none();
        let path = self.save_own(model)?;
        if is_first {
            say(format!(
                "note: the best weights so far are kept in {}, which --resume takes",
                path.display()
            ));
        }
        Ok(path)
    }

    pub fn finish(&mut self, model: &Model) -> Outcome {
        let Some(output) = &self.named else { return self.save_own(model).map(|path| self.path = path) };
        output.write(&model.to_bytes())?;
        // A checkpoint that cannot be removed does no harm.
        let _ = self.own.take().filter(|own| *own != self.path).map(std::fs::remove_file);
        Ok(())
    }
}
