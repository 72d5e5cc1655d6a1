#pragma once

#include <thread>

#include "base/stopwatch.hpp"
#include "rfsim/simulator.hpp"
#include "sim/device/processor.hpp"

namespace rfsim {

/// While it beats, the back end repeats the last report of progress whenever the solver has been silent for long. So
/// a job can be stopped in any pass, and not only where its share done changes.
class Pulse {
 public:
  Pulse(Processor& backend, const SolveControl& control) : backend_(backend), control_(control) {
    if (!control.progress) return;
    control_.progress = [this, report = control.progress](double share) {
      share_ = share;
      last_ms_ = clock_.elapsed_ms();
      report(share);
    };
    start();
  }
  Pulse(const Pulse&) = delete;
  Pulse& operator=(const Pulse&) = delete;
  ~Pulse() {
    if (is_beating_) stop();
  }

  /// On the calling thread.
  void start() {
    is_beating_ = control_.progress != nullptr;
    if (!is_beating_) return;
    backend_.pulse = [this, solving = std::this_thread::get_id()] {
      constexpr double kLongestSilenceMs = 200;
      if (std::this_thread::get_id() == solving && clock_.elapsed_ms() > last_ms_ + kLongestSilenceMs)
        control_.progress(share_);
    };
  }
  /// Leaves the back end to others.
  void stop() {
    backend_.pulse = nullptr;
    is_beating_ = false;
  }

  /// For the solver, in place of the given one.
  [[nodiscard]] const SolveControl& control() const { return control_; }

 private:
  Processor& backend_;
  SolveControl control_;
  Stopwatch clock_;
  bool is_beating_ = false;
  double share_ = 0, last_ms_ = 0;
};

}  // namespace rfsim
