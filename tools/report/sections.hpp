#pragma once

#include <functional>

#include "tools/report/html.hpp"
#include "tools/report/report_data.hpp"

// The page's sections, in their order. Each is empty where the results hold nothing for it.
namespace scratchmark::report {

/// Whether the figures can be trusted, and whatever went wrong.
Html verdict_section(const ReportData& data);
/// The means of memory and of arithmetic across the models.
Html means_section(const ReportData& data);
Html headline_section(const ReportData& data);
Html arithmetic_section(const ReportData& data);
Html roofline_section(const ReportData& data);
Html side_by_side_section(const ReportData& data);
Html fleet_section(const ReportData& data);
Html pairs_section(const ReportData& data);
Html collective_section(const ReportData& data);
Html segment_section(const ReportData& data);
Html compute_unit_section(const ReportData& data);
Html hierarchy_section(const ReportData& data);
Html latency_section(const ReportData& data);
Html loaded_latency_section(const ReportData& data);
Html transfer_section(const ReportData& data);
/// Every numeric axis with several values that has no section of its own.
Html sweep_section(const ReportData& data);
Html soak_section(const ReportData& data);
Html distribution_section(const ReportData& data);
Html tuning_section(const ReportData& data);
Html history_section(const ReportData& data);
Html configuration_section(const ReportData& data);

/// Lays out the panels that `draw_panels` returns for each model. Empty if there are none.
Html grid_of(const ReportData& data, const std::function<Html(const ModelRuns&)>& draw_panels);

/// The whole document, with the trace's section if there is one. It needs neither scripts nor a network.
Html page(const ReportData& data, const Html& of_trace, const std::optional<std::string>& title);

}  // namespace scratchmark::report
