#include "tools/measure/run/recorder.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>
#include <thread>
#include "benchmarks/runner/conclusions.hpp"
#include "common/files.hpp"
#include "common/text.hpp"
#include "tools/health/file_health.hpp"
#include "tools/measure/run/device_choice.hpp"
#include "tools/measure/run/progress.hpp"
#include "tools/measure/run/trace_file.hpp"

namespace scratchmark {

Recorder::Recorder(const Context& context, RunRecord run, std::vector<Output> outputs,
                   std::optional<double> limit_seconds, Present present, std::optional<Output> trace)
    : context_{context},
      outputs_{std::move(outputs)},
      trace_{std::move(trace)},
      present_{std::move(present)},
      file_{.run = std::move(run)},
      watchdog_{limit_seconds,
                [this] {
                  const std::scoped_lock lock{mutex_};
                  save_if_due();
                },
                [this](const std::string& why) { return stop(why); }} {}

ExitCode Recorder::stop(const std::string& why) {
  // Never unlocked: the process is exiting, and no other thread may start writing a file.
  mutex_.lock();
  std::string trouble = activity_.empty() ? why : fmt::format("{} during {}", why, activity_);
  if (waiting_.holdup) {
    trouble += fmt::format(": {}", waiting_.holdup->text);
    file_.run.properties.set("waited_for", join(waiting_.holdup->hosts, ","));
  }
  return end(trouble);
}

void Recorder::on_end(EndListener listener) {
  const std::scoped_lock lock{mutex_};
  end_listener_ = std::move(listener);
}

void Recorder::waiting(const Diagnosis& diagnosis) {
  {
    const std::scoped_lock lock{mutex_};
    waiting_ = diagnosis;
    show_progress(context_, diagnosis.holdup ? fmt::format("waiting: {}", diagnosis.holdup->text) : activity_);
  }
  // Destructors would wait for the ranks.
  if (diagnosis.is_final) std::_Exit(static_cast<int>(stop("gave up")));
}

void Recorder::prepare(const std::function<void()>& set_up) {
  // Without the mutex, so that the watchdog can end a run whose file system hangs.
  std::vector<RunFile> files;
  for (const Output& output : outputs_) {
    if (output.must_be_new) {
      // Its final name is chosen in begin(), since another run may be using this one.
      make_folder_of(output);
      require_writable(std::filesystem::path{output.path} += ".new");
    } else {
      files.emplace_back(output, RunFile::Unmeasured::keep_existing, OutputFile::IfAbsent::reserve);
    }
  }
  std::optional<RunFile> trace;
  // Always write the trace: that of a run that hangs at once is the most useful.
  if (trace_) trace.emplace(*trace_, RunFile::Unmeasured::publish, OutputFile::IfAbsent::leave);
  {
    const std::scoped_lock lock{mutex_};
    files_ = std::move(files);
    trace_file_ = std::move(trace);
  }
  try {
    set_up();
  } catch (const MeasurementError& error) {
    const std::scoped_lock lock{mutex_};
    record_failure_to_start(error.what());
    throw;
  }
}

void Recorder::record_failure_to_start(const std::string& why) {
  file_.run.properties.set("stopped", why);
  for (RunFile& file : files_) {
    try {
      require_replaceable(file.output().path, file.output().kind);
      file.save_failure_to_start(file_);
      for (const std::string& line : file.status_messages()) context_.notify(line);
    } catch (const UsageError&) {
      // A file of another kind cannot be mistaken for this run's, so leave it.
      continue;
    } catch (const MeasurementError& error) {
      context_.warn(error.what());
    }
  }
}

void Recorder::begin(const DeviceRunners& runners, const Waivers& waivers) {
  // Without the mutex, since a driver may hang.
  std::deque<DeviceWatch> watches;
  for (const auto& runner : runners)
    watches.emplace_back(runner->target().device, gpus_among(runner->target().siblings), waivers);
  const std::scoped_lock lock{mutex_};
  watches_ = std::move(watches);
  for (const RunFile& file : files_) require_replaceable(file.output().path, file.output().kind);
  if (trace_) require_replaceable(trace_->path, trace_->kind);
  file_.run.properties.set("traced", trace_.has_value());
  for (const auto& runner : runners) {
    DeviceRecord& record = file_.devices.emplace_back(runner->record());
    watches_[file_.devices.size() - 1].record_start(record);
    if (trace_) runner->trace_into(trace_log_);
  }
  for (const Output& output : outputs_) {
    if (output.must_be_new)
      files_.emplace_back(output, RunFile::Unmeasured::keep_existing, OutputFile::IfAbsent::leave);
  }
  begun_ = true;
  save(false);
  if (save_failure_) throw MeasurementError(*save_failure_);
  // Save the first result immediately.
  next_save_seconds_ = 0;
}

void Recorder::add(Finding finding) {
  const std::scoped_lock lock{mutex_};
  file_.findings.push_back(std::move(finding));
}

void Recorder::starting(const std::string& activity) {
  const std::scoped_lock lock{mutex_};
  activity_ = activity;
  show_progress(context_, activity);
}

void Recorder::finished(Result result) {
  const std::scoped_lock lock{mutex_};
  if (result.status == Status::failed) {
    show_progress(context_, "");
    context_.notify("error: " + result.device + " " + result.name + ": " + result.reason.value_or(""));
  }
  unfinished_soaks_.erase(result.device);
  file_.results.push_back(std::move(result));
  unsaved_ = true;
  save_if_due();
}

void Recorder::progressed(const Result& so_far) {
  const std::scoped_lock lock{mutex_};
  unfinished_soaks_.insert_or_assign(so_far.device, so_far);
  show_progress(context_, describe_soaks(unfinished_soaks_));
}

ExitCode Recorder::conclude_after(const std::function<void()>& work) {
  std::optional<std::string> trouble;
  try {
    work();
  } catch (const std::exception& error) {
    trouble = error.what();
  }
  const std::scoped_lock lock{mutex_};
  return end(trouble);
}

void Recorder::save_if_due() {
  if (unsaved_ && !exit_code_ && clock_.seconds() >= next_save_seconds_) save(false);
}

void Recorder::save(bool last_time) {
  const double start = clock_.seconds();
  file_.run.properties.set("seconds", start);
  save_failure_.reset();
  for (RunFile& file : files_) {
    if (!last_time && is_stream(file.output().path)) continue;
    try {
      file.save(file_);
    } catch (const MeasurementError& error) {
      save_failure_ = error.what();
    }
  }
  unsaved_ = false;
  // Save once a second, or less often if saving would take over a tenth of the run.
  next_save_seconds_ = start + std::max(1.0, 10 * (clock_.seconds() - start));
}

void Recorder::save_trace(RunFile& trace) {
  std::uint64_t left_out = 0;
  try {
    trace.save(file_, [&](std::ostream& out) { left_out = write_trace(out, trace_log_, file_.run); });
  } catch (const MeasurementError& error) {
    save_failure_ = save_failure_.value_or(error.what());
    return;
  }
  for (const std::string& line : trace.status_messages()) context_.notify(line);
  if (left_out != 0)
    context_.warn("the trace reached its size limit, and leaves out " + counted(left_out, "later span"));
}

void Recorder::read_counters_again() {
  // In parallel, so that a hung driver costs only one timeout.
  std::vector<std::jthread> readers;
  readers.reserve(watches_.size());
  for (std::size_t index = 0; index < watches_.size(); ++index) {
    readers.emplace_back([this, index] { watches_[index].record_end(file_.devices[index]); });
  }
}

ExitCode Recorder::judge() const {
  const FileHealth health{file_};
  for (const DeviceRecord& device : file_.devices) {
    const std::vector<Evidence>& evidence = health.of(device).evidence;
    const auto worst = std::ranges::find_if_not(evidence, is_shown_with_results);
    if (worst != evidence.end())
      context_.notify(fmt::format("error: {} {}", device.id, describe_briefly({worst, 1}).front()));
  }
  return health.exit_code();
}

ExitCode Recorder::end(const std::optional<std::string>& trouble) {
  if (exit_code_) return *exit_code_;
  show_progress(context_, "");
  file_.complete = !trouble;
  if (begun_) {
    file_.run.properties.set("stopped", trouble);
    read_counters_again();
    for (auto& [device, so_far] : unfinished_soaks_) file_.results.push_back(std::move(so_far));
    std::ranges::move(draw_conclusions(context_.catalogue, file_), std::back_inserter(file_.findings));
    save(true);
    present_(file_);
    context_.out.flush();
    for (const RunFile& file : files_) {
      if (save_failure_) break;
      for (const std::string& line : file.status_messages()) context_.notify(line);
    }
    if (trace_file_) save_trace(*trace_file_);
  } else if (trouble) {
    record_failure_to_start(*trouble);
  }
  // Release the files now, since the watchdog exits without running destructors.
  files_.clear();
  exit_code_ = judge();
  if (trouble) context_.notify("error: " + *trouble);
  if (!trouble && !file_.results.empty() &&
      std::ranges::all_of(file_.results, [](const Result& one) { return one.status == Status::skipped; })) {
    context_.notify("error: every case was skipped; the first because " + file_.results.front().reason.value_or(""));
  }
  if (save_failure_) {
    context_.notify("error: " + *save_failure_);
    if (exit_code_ == ExitCode::fine) exit_code_ = ExitCode::not_measured;
  }
  if (end_listener_) end_listener_(trouble, waiting_);
  return *exit_code_;
}

}  // namespace scratchmark
