//! Answers questions about stored trees: partial dependence, pairs of variables, and nodes.

use extendr_api::prelude::*;
use rustbart_core::Result;
use rustbart_core::forest::{Focus, ListedRule, Listing};

use crate::fields::Fields;
use crate::forest::StoredForest;
use crate::session::{Session, kernels};

// For each focus, a settings by draws matrix without its dimensions.
#[extendr]
fn rust_dependence(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ Session { args, .. }| {
        let (stored, mut storage) = (StoredForest::read(args.get("trees")?)?, Vec::new());
        let forest = stored.open_for(args, &mut storage)?;
        let read = |focus| {
            Ok(Focus {
                columns: Fields::positions(focus, "columns")?,
                settings: focus.matrix("settings")?,
            })
        };
        let foci = args.get("foci")?.elements().iter().map(read).collect::<Result<Vec<_>>>()?;
        let (x, kernels) = (args.matrix("x")?, kernels()?);
        Ok(List::from_values(
            session.run(|monitor| forest.partial_dependence(x, &foci, kernels, monitor))?,
        )
        .into())
    })
}

// A row for each pair of variables and draw in which they meet.
#[extendr]
fn rust_pairs(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ Session { args, .. }| {
        let stored = StoredForest::read(args.get("trees")?)?;
        let (forest, variables) = (stored.open()?, args.positions("variables")?);
        let pairs = session.run(|monitor| forest.count_pairs(&variables, monitor))?;
        Ok(list!(
            first = positions(&pairs, |pair| Some(pair.variables[0])),
            second = positions(&pairs, |pair| Some(pair.variables[1])),
            trees = pairs.iter().map(|pair| pair.trees as i32).collect_robj()
        )
        .into())
    })
}

// The nodes of the chosen trees in the chosen draws, and the distinct rules that they point to.
#[extendr]
fn rust_nodes(args: Robj, poll: Robj) -> Robj {
    Session::answer(args, poll, |session @ Session { args, .. }| {
        let stored = StoredForest::read(args.get("trees")?)?;
        let forest = stored.open()?;
        let (draws, trees) = (args.positions("which_draws")?, args.positions("which_trees")?);
        let Listing { nodes, rules } =
            session.run(|monitor| forest.list(&draws, &trees, monitor))?;
        Ok(list!(
            node = positions(&nodes, |node| Some(node.number)),
            parent = positions(&nodes, |node| node.parent),
            depth = nodes.iter().map(|node| node.depth as i32).collect_robj(),
            left = positions(&nodes, |node| node.split.map(|split| split.left)),
            rule = positions(&nodes, |node| node.split.map(|split| split.rule)),
            value = nodes.iter().map(|node| node.value).collect_robj(),
            rules = write_rules(&rules)
        )
        .into())
    })
}

fn write_rules(rules: &[ListedRule]) -> List {
    let levels = |rule: &ListedRule| positions(&rule.levels_left, |&level| Some(level));
    list!(
        column = positions(rules, |rule| Some(rule.column)),
        cut = rules.iter().map(|rule| rule.cut).collect_robj(),
        missing_left = rules.iter().map(|rule| rule.missing_left).collect_robj(),
        levels = List::from_values(rules.iter().map(levels))
    )
}

/// A position from each item, counting from 1 as R does, or NA.
fn positions<T>(items: &[T], position: impl Fn(&T) -> Option<usize>) -> Robj {
    items.iter().map(|item| position(item).map(|position| position as i32 + 1)).collect_robj()
}

extendr_module! {
    mod reading;
    fn rust_dependence;
    fn rust_pairs;
    fn rust_nodes;
}
