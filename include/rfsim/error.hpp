#pragma once
// How rfsim reports trouble: exceptions for what stops a job, and warnings for what does not.

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace rfsim {

/// Where in a user's file something was written. Line 0 means the file as a whole.
struct Location {
  std::string file;
  int line = 0;

  /// `file:line: message`, leaving out what is unknown.
  [[nodiscard]] std::string describe(const std::string& message) const;
};

/// The user's input is wrong (exit status 2). Any other exception is a failure of the run (exit status 1).
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  InputError(const Location& where, const std::string& message) : std::runtime_error(where.describe(message)) {}
};

/// The caller asked a running solve to stop.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("interrupted") {}
};

/// Something that does not stop a job, but that its user should know.
struct Warning {
  /// For a warning that counts things, so that those of several solves can become one.
  struct Tally {
    std::string wording;  ///< The message, with `{0}` for the count and `{1}` for the worst figure.
    uint64_t count = 0;
    double worst = 0;
  };

  /// What programs should test, such as `heights_guessed`; docs/outputs.md lists them. Wordings may change.
  std::string kind;
  Location where;
  std::string message;
  std::optional<Tally> tally{};

  static Warning counting(std::string kind, Tally tally);
  /// As the program prints it.
  [[nodiscard]] std::string text() const { return where.describe(message); }
};

/// A list of warnings as people read them, which also knows each as a Warning.
class Warnings : public std::vector<std::string> {
 public:
  using vector::vector;
  Warnings(std::vector<std::string> texts) : vector(std::move(texts)) {}

  void add(Warning warning);
  void add(std::string kind, Location where, std::string message);
  void append(const Warnings& more);
  /// Takes in those of another part of the same job: repeats are left out, and tallies are added up.
  void merge(const Warnings& more);

  /// In the list's order. One that was added as bare text has the kind `other`.
  [[nodiscard]] std::vector<Warning> details() const;

 private:
  std::map<std::string, Warning> by_text_;
};

}  // namespace rfsim
