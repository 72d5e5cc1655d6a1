#pragma once
// What a solver needs of a processor. Solvers are host code, written once: they allocate buffers on a back end and
// run passes over them. A pass is a plain struct whose items are independent; see sim/kernel/pass.hpp.

#include <functional>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "geometry/bvh.hpp"
#include "geometry/kernel/ray.hpp"
#include "rfsim/backend.hpp"
#include "rfsim/error.hpp"
#include "rfsim/results.hpp"
#include "rfsim/scene.hpp"
#include "sim/device/ledger.hpp"

namespace rfsim {

class World;
struct MapPass;
struct PathPass;

/// That of the pass's type, such as `EdgeRayPass<true>`.
std::string_view pass_name(const MapPass& pass);
std::string_view pass_name(const PathPass& pass);
std::vector<std::string> all_pass_names();

/// The items [first, first + count) of a pass.
struct Launch {
  uint64_t count = 0;
  uint64_t first = 0;
  /// Timed and reported as the ray kernel, and subject to `overrides`.
  bool is_ray_kernel = false;
  LaunchOverrides overrides{};
  std::string_view pass{};  ///< Its name, which the world fills in.
  /// Roughly what an item costs, in plain rays or the like. Within a pass, time follows it.
  uint32_t steps_per_item = 1;
  bool items_part_ways = false;  ///< See kItemsPartWays.

  [[nodiscard]] PassTally tally() const {
    PassTally one{std::string(pass), 1, count};
    one.steps = count * steps_per_item;
    return one;
  }
};

/// What the passes have done since this was last taken.
struct Work {
  uint64_t segments = 0;
  uint64_t ray_segments = 0;  ///< The ray kernels' part of them.
  double ray_kernel_ms = 0, other_passes_ms = 0;
  LaunchReport launch;  ///< Of the largest launch of a ray kernel.

  Work& operator+=(const Work& other) {
    segments += other.segments;
    ray_segments += other.ray_segments;
    ray_kernel_ms += other.ray_kernel_ms;
    other_passes_ms += other.other_passes_ms;
    const uint64_t launches = launch.launches + other.launch.launches;
    if (launch.launches == 0) launch = other.launch;
    launch.launches = launches;
    return *this;
  }
};

/// Runs passes over one world's geometry, with whatever trees its processor traces best in.
class PassRunner {
 public:
  virtual ~PassRunner() = default;

  virtual void run(const MapPass& pass, const Launch& launch) = 0;
  virtual void run(const PathPass& pass, const Launch& launch) = 0;
  /// One ray, on the calling thread. By default in the host's copy of the world's BVH.
  virtual Hit closest(World& world, const Ray& ray);
};

/// Calls take effect in order, though a GPU may return before they finish. One thread at a time.
class Processor : public Backend {
 public:
  /// Runs host work, such as building a BVH, within this back end's limit on threads.
  virtual void with_threads(const std::function<void()>& work) { work(); }
  /// About as many rays as take a fifth of a second.
  [[nodiscard]] virtual uint64_t rays_per_launch() const = 0;
  /// How many bytes a solver should aim to keep its batches within. Results must not depend on it.
  virtual size_t batch_memory() = 0;

  /// All that it has, if that is not the host's; else 0.
  virtual size_t own_memory() { return 0; }
  /// Uninitialised memory, aligned to 64 bytes. Throws OutOfDeviceMemory or std::bad_alloc.
  virtual std::shared_ptr<void> allocate(size_t bytes) = 0;
  /// The same for memory that another library takes: any thread may free it, at any time.
  virtual std::shared_ptr<void> allocate_to_give_away(size_t bytes) { return allocate(bytes); }
  /// Uninitialised host memory for `copy_out` to fill, to be let go of within the solve.
  virtual std::shared_ptr<void> allocate_for_download(size_t bytes) {
    return {::operator new(bytes), [](void* block) { ::operator delete(block); }};
  }
  virtual void copy_in(void* device, const void* host, size_t bytes) = 0;
  /// Waits for everything before it.
  virtual void copy_out(void* host, const void* device, size_t bytes) = 0;
  virtual void fill(void* device, uint8_t byte, size_t bytes) = 0;

  /// The world owns it. Making it neither waits for start-up nor builds anything.
  virtual std::unique_ptr<PassRunner> runner_for(World& world) = 0;
  /// Sorts by key, drops kNoKey, keeps each key once with its smallest value, and returns how many are left.
  virtual size_t sort_unique(uint64_t* keys, uint64_t* values, size_t count) = 0;
  virtual void sort(uint64_t* numbers, size_t count) = 0;
  /// Replaces each number by the sum of itself and all before it.
  virtual void accumulate(uint64_t* numbers, size_t count) = 0;

  virtual void wait() = 0;
  /// Waits, and resets the tally.
  virtual Work take_work() = 0;

  /// Marks a phase for profilers. Phases nest.
  virtual void begin_phase(const char* /*name*/) {}
  virtual void end_phase() {}

  /// Set for the time of a solve: lets its caller stop it from within a long pass. Any thread may call it.
  std::function<void()> pulse;
  /// If set, it is told of every launch by the time that `take_work` returns.
  Ledger* ledger = nullptr;
  /// Given to every tree that is uploaded.
  Watcher watcher = nullptr;
};

class Phase {
 public:
  Phase(Processor& backend, const char* name) : backend_(backend) { backend.begin_phase(name); }
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
  ~Phase() { backend_.end_phase(); }

 private:
  Processor& backend_;
};

/// An array of plain data in a back end's memory. Copies share it.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Processor& backend, size_t size)
      : backend_(&backend), memory_(size == 0 ? nullptr : backend.allocate(size * sizeof(T))), size_(size) {}
  Buffer(Processor& backend, const T* host, size_t size) : Buffer(backend, size) {
    if (size > 0) backend.copy_in(data(), host, size * sizeof(T));
  }
  Buffer(Processor& backend, const std::vector<T>& host) : Buffer(backend, host.data(), host.size()) {}

  /// Null if empty.
  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] size_t size() const { return size_; }

  void fill_bytes(uint8_t byte) {
    if (size_ > 0) backend_->fill(data(), byte, size_ * sizeof(T));
  }
  void read(T* host, size_t count, size_t first = 0) const {
    if (count > 0) backend_->copy_out(host, data() + first, count * sizeof(T));
  }
  [[nodiscard]] T at(size_t index) const {
    T value;
    read(&value, 1, index);
    return value;
  }
  [[nodiscard]] std::vector<T> to_vector(size_t count) const {
    std::vector<T> host(count);
    read(host.data(), count);
    return host;
  }

 private:
  Processor* backend_ = nullptr;
  std::shared_ptr<void> memory_;
  size_t size_ = 0;
};

/// Keeps uploaded arrays alive, for kernel views that are made of bare pointers.
class Uploads {
 public:
  explicit Uploads(Processor& backend) : backend_(&backend) {}

  /// A copy that passes can read; null if empty.
  template <class T>
  const T* copy(const std::vector<T>& host) {
    return static_cast<const T*>(copy_bytes(host.data(), host.size() * sizeof(T)));
  }

  /// The same, but on the CPU it is the array itself, which must then outlive its use.
  template <class T>
  const T* share(const T* host, size_t size) {
    return backend_->is_host() ? host : static_cast<const T*>(copy_bytes(host, size * sizeof(T)));
  }
  template <class T>
  const T* share(const std::vector<T>& host) {
    return share(host.data(), host.size());
  }
  BvhView share(const Bvh& tree) {
    return {share(tree.nodes.get(), tree.node_count), share(tree.triangles.get(), tree.triangle_count),
            backend_->watcher};
  }

 private:
  const void* copy_bytes(const void* host, size_t bytes) {
    if (bytes == 0) return nullptr;
    void* device = blocks_.emplace_back(backend_->allocate(bytes)).get();
    backend_->copy_in(device, host, bytes);
    return device;
  }

  Processor* backend_;
  std::vector<std::shared_ptr<void>> blocks_;
};

}  // namespace rfsim
