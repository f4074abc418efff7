use super::{handoff_tool::HandoffTool, knowledge::Knowledge, widget_tools::WidgetTools};

/// A node that is no step of a run. It gives an AI agent tools.
#[derive(Clone, Copy)]
pub enum Extension<'a> {
    WidgetTools(&'a WidgetTools),
    HandoffTool(&'a HandoffTool),
    Knowledge(&'a Knowledge),
}
