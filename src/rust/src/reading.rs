//! Answers questions about stored trees: partial dependence, pairs of variables, sizes and nodes.

use extendr_api::prelude::*;
use rustbart_core::forest::{Focus, ListedRule, Listing};
use rustbart_core::value::Value;
use rustbart_core::{Result, memory, record};

use crate::session::{Session, kernels};
use crate::stored::open_chosen;

// For each focus, a settings by draws matrix without its dimensions.
#[extendr]
fn rust_dependence(args: Robj, poll: Robj) -> Robj {
    Session::compute(args, poll, |args, monitor| {
        let stored = open_chosen(args)?;
        let read = |focus| Focus::read(focus, stored.grid.len());
        let foci = args.get("foci")?.elements().map(read).collect::<Result<Vec<_>>>()?;
        stored
            .at_rows(args, kernels()?, |rows| Ok(Value::list(rows.dependence(0, &foci, monitor)?)))
    })
}

// For the first chosen term, a row for each pair of variables and draw in which they meet.
#[extendr]
fn rust_pairs(args: Robj, poll: Robj) -> Robj {
    Session::compute(args, poll, |args, monitor| {
        let draws = &open_chosen(args)?.terms[0].draws;
        let pairs = draws.count_pairs(&args.positions("variables")?, monitor)?;
        Ok(record!(
            first = positions(&pairs, |pair| Some(pair.variables[0])),
            second = positions(&pairs, |pair| Some(pair.variables[1])),
            trees = memory::collect(pairs.iter().map(|pair| pair.trees as i32))
        ))
    })
}

// For the first chosen term, the share of trees with 1, 2, ... leaves.
#[extendr]
fn rust_tree_sizes(args: Robj, poll: Robj) -> Robj {
    Session::compute(args, poll, |args, _| {
        Ok(open_chosen(args)?.terms[0].draws.tree_sizes().into())
    })
}

// For the first chosen term, the numbers of each chosen draw in turn, such as widths or slopes.
#[extendr]
fn rust_numbers(args: Robj, poll: Robj) -> Robj {
    Session::compute(args, poll, |args, _| {
        let mut numbers = Vec::new();
        for draw in &open_chosen(args)?.terms[0].draws.draws {
            memory::extend(&mut numbers, draw.numbers.iter().copied().map(f64::from));
        }
        Ok(numbers.into())
    })
}

// The nodes of the chosen trees of the first chosen term, and the distinct rules that they point to.
#[extendr]
fn rust_nodes(args: Robj, poll: Robj) -> Robj {
    Session::compute(args, poll, |args, monitor| {
        let stored = open_chosen(args)?;
        let (term, trees) = (&stored.terms[0], args.positions("which_trees")?);
        let Listing { nodes, rules } =
            term.draws.list(&trees, stored.scales[term.predictor], monitor)?;
        Ok(record!(
            node = positions(&nodes, |node| Some(node.number)),
            parent = positions(&nodes, |node| node.parent),
            depth = memory::collect(nodes.iter().map(|node| node.depth as i32)),
            left = positions(&nodes, |node| node.split.map(|split| split.left)),
            rule = positions(&nodes, |node| node.split.map(|split| split.rule)),
            value = memory::collect(nodes.iter().map(|node| node.value)),
            rules = write_rules(&rules)
        ))
    })
}

/// A rule without a cut has NaN.
fn write_rules(rules: &[ListedRule]) -> Value<'static> {
    let levels = |rule: &ListedRule| positions(&rule.levels_left, |&level| Some(level));
    record!(
        column = positions(rules, |rule| Some(rule.column)),
        cut = memory::collect(rules.iter().map(|rule| rule.cut.unwrap_or(f64::NAN))),
        missing_left = memory::collect(rules.iter().map(|rule| i32::from(rule.missing_left))),
        levels = Value::list(rules.iter().map(levels))
    )
}

fn positions<T>(items: &[T], position: impl Fn(&T) -> Option<usize>) -> Value<'static> {
    Value::from_positions(items.iter().map(position))
}

extendr_module! {
    mod reading;
    fn rust_dependence;
    fn rust_pairs;
    fn rust_tree_sizes;
    fn rust_numbers;
    fn rust_nodes;
}
