//! Modules that were pickled whole. The code of `forward` is not in a pickle, so a module's function is
//! known only if PyTorch's own classes make all of it.

use crate::ImportError;
use crate::pickle::{Id, Node, Pickle};

/// Deeper than any network's nesting, and more modules than it may have layers. A pickle may hold cycles.
const DEEPEST: usize = 32;
const MOST_VISITS: usize = 100_000;

struct Walk<'a> {
    pickle: &'a Pickle<'a>,
    /// The name of each linear layer's weight, and `None` for each tanh, in the order in which they act.
    steps: Vec<Option<String>>,
    visits: usize,
}

fn is_module(pickle: &Pickle, id: Id) -> bool {
    pickle.get(id, "_modules").is_some()
        || pickle.class(id).is_some_and(|(module, _)| module.starts_with("__torch__"))
}

fn hidden(what: String) -> ImportError {
    ImportError::HiddenFunction(what.chars().take(80).collect())
}

impl Walk<'_> {
    fn visit(&mut self, module: Id, prefix: &str, depth: usize) -> Result<(), ImportError> {
        let pickle = self.pickle;
        self.visits += 1;
        if depth > DEEPEST || self.visits > MOST_VISITS {
            return Err(hidden("modules that are nested without end".into()));
        }
        let (package, class) = pickle.class(module).unwrap_or_default();
        let has_hooks = |hooks: &str| {
            pickle
                .get(module, hooks)
                .is_some_and(|hooks| !pickle.items(hooks).is_empty() || !pickle.arguments(hooks).is_empty())
        };
        if has_hooks("_forward_hooks")
            || has_hooks("_forward_pre_hooks")
            || pickle.get(module, "forward").is_some()
        {
            return Err(hidden(format!("a hook on a `{class}`")));
        }
        let is_evaluating = pickle
            .get(module, "training")
            .is_some_and(|flag| matches!(pickle.nodes[flag], Node::Number(0.0)));
        match (package.strip_prefix("torch.nn.modules."), class) {
            (Some("container"), "Sequential") => {
                for (name, child) in
                    pickle.get(module, "_modules").into_iter().flat_map(|children| pickle.entries(children))
                {
                    self.visit(child, &format!("{prefix}{name}."), depth + 1)?;
                }
            }
            (Some("linear"), "Linear") => self.steps.push(Some(format!("{prefix}weight"))),
            (Some("activation"), "Tanh") => self.steps.push(None),
            (Some("linear"), "Identity") => {}
            (Some("dropout"), "Dropout") if is_evaluating => {}
            (Some("activation"), other) => {
                return Err(ImportError::Activation(other.chars().take(60).collect()));
            }
            (Some(_), other) => return Err(ImportError::NotAnMlp(format!("has a `{other}`"))),
            (None, other) => return Err(hidden(format!("the class `{other}`"))),
        }
        Ok(())
    }
}

/// The module that holds the tensor `name`, if one does, and the start of its tensors' names.
fn holder(pickle: &Pickle, root: Id, name: &str) -> Option<(Id, usize)> {
    let (mut id, mut taken) = (root, 0);
    while !is_module(pickle, id) {
        let rest = &name[taken..];
        let by_key = pickle
            .entries(id)
            .find(|(key, _)| rest.strip_prefix(key).is_some_and(|rest| rest.starts_with('.')));
        let by_index = || {
            let index = rest.split_once('.')?.0;
            Some((index, *pickle.items(id).get(index.parse::<usize>().ok()?)?))
        };
        let (key, value) = by_key.or_else(by_index)?;
        (id, taken) = (value, taken + key.len() + 1);
    }
    Some((id, taken))
}

/// The names of the weights in the order in which they act, if any of `tensors` is in a whole module.
pub(crate) fn layers<'a>(
    pickle: &Pickle,
    root: Id,
    mut tensors: impl Iterator<Item = &'a str>,
) -> Result<Option<Vec<String>>, ImportError> {
    let held =
        tensors.find_map(|name| holder(pickle, root, name).map(|(module, taken)| (module, &name[..taken])));
    let Some((module, prefix)) = held else { return Ok(None) };
    let mut walk = Walk { pickle, steps: Vec::new(), visits: 0 };
    walk.visit(module, prefix, 0)?;
    let alternates =
        walk.steps.iter().enumerate().all(|(index, step)| step.is_some() == index.is_multiple_of(2));
    if !alternates || walk.steps.len().is_multiple_of(2) {
        return Err(ImportError::NotAnMlp(
            "does not have one tanh between each two linear layers, and none elsewhere".into(),
        ));
    }
    Ok(Some(walk.steps.into_iter().flatten().collect()))
}
