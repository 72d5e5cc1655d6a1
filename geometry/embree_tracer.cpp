#include "geometry/embree_tracer.hpp"

#include <algorithm>

#include "geometry/embree.hpp"
#include "geometry/kernel/traversal.hpp"
#include "geometry/parallel.hpp"

namespace rfsim {
namespace {

/// Packets are marked coherent, which makes them three times as fast for rays from one patch.
constexpr size_t kPacketSize = 16;

#if RFSIM_EMBREE_VERSION >= 4
void embree_query(RTCScene scene, RTCRayHit* query) {
  rtcIntersect1(scene, query);
}
void embree_query(RTCScene scene, RTCRay* query) {
  rtcOccluded1(scene, query);
}
void embree_query(const int* valid, RTCScene scene, RTCRayHit16* query) {
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  rtcIntersect16(valid, scene, query, &arguments);
}
void embree_query(const int* valid, RTCScene scene, RTCRay16* query) {
  RTCOccludedArguments arguments;
  rtcInitOccludedArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  rtcOccluded16(valid, scene, query, &arguments);
}
#else
struct QueryContext : RTCIntersectContext {
  QueryContext() : RTCIntersectContext() { rtcInitIntersectContext(this); }
};
void embree_query(RTCScene scene, RTCRayHit* query) {
  QueryContext context;
  rtcIntersect1(scene, &context, query);
}
void embree_query(RTCScene scene, RTCRay* query) {
  QueryContext context;
  rtcOccluded1(scene, &context, query);
}
void embree_query(const int* valid, RTCScene scene, RTCRayHit16* query) {
  QueryContext context;
  context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
  rtcIntersect16(valid, scene, &context, query);
}
void embree_query(const int* valid, RTCScene scene, RTCRay16* query) {
  QueryContext context;
  context.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
  rtcOccluded16(valid, scene, &context, query);
}
#endif

RTCRay embree_ray(const Ray& ray) {
  const Vec3f o = ray.origin, d = ray.direction;
  return {o.x, o.y, o.z, 0, d.x, d.y, d.z, 0, ray.reach, ~0U, 0, 0};
}

void fill_packet(const Ray* rays, size_t count, RTCRay16& packet, int* valid) {
  for (size_t lane = 0; lane < kPacketSize; ++lane) {
    const Ray& ray = rays[std::min(lane, count - 1)];
    valid[lane] = lane < count ? -1 : 0;
    packet.org_x[lane] = ray.origin.x;
    packet.org_y[lane] = ray.origin.y;
    packet.org_z[lane] = ray.origin.z;
    packet.dir_x[lane] = ray.direction.x;
    packet.dir_y[lane] = ray.direction.y;
    packet.dir_z[lane] = ray.direction.z;
    packet.tfar[lane] = ray.reach;
  }
  std::fill_n(packet.tnear, kPacketSize, 0.F);
  std::fill_n(packet.time, kPacketSize, 0.F);
  std::fill_n(packet.mask, kPacketSize, ~0U);
  std::fill_n(packet.flags, kPacketSize, 0U);
}

}  // namespace

EmbreeTracer::EmbreeTracer(const PreparedGeometry& geometry, const BvhView* loose)
    : loose_(loose), overlaps_(geometry) {
  const EmbreeDevice device = open_embree_device();
  scene_.reset(rtcNewScene(device.get()), rtcReleaseScene);
  // Without this flag, rays aimed at edges slip through.
  rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST);
  const bool small = geometry.triangles.size() <= 300'000;
  rtcSetSceneBuildQuality(scene_.get(), small ? RTC_BUILD_QUALITY_HIGH : RTC_BUILD_QUALITY_MEDIUM);
  if (!geometry.triangles.empty()) {
    const std::shared_ptr<RTCGeometryTy> mesh(rtcNewGeometry(device.get(), RTC_GEOMETRY_TYPE_TRIANGLE),
                                              rtcReleaseGeometry);
    auto* vertices = static_cast<Vec3f*>(rtcSetNewGeometryBuffer(
        mesh.get(), RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(Vec3f), geometry.vertices.size()));
    auto* corners = static_cast<TriangleCorners*>(rtcSetNewGeometryBuffer(
        mesh.get(), RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, sizeof(TriangleCorners), geometry.triangles.size()));
    check_embree(device, "allocating the mesh");
    parallel_each(geometry.vertices.size(), [&](size_t i) { vertices[i] = geometry.vertices[i].as<float>(); });
    std::copy(geometry.triangles.begin(), geometry.triangles.end(), corners);
    rtcCommitGeometry(mesh.get());
    rtcAttachGeometry(scene_.get(), mesh.get());
  }
  rtcCommitScene(scene_.get());
  check_embree(device, "building the scene");
}

Hit EmbreeTracer::or_loose(const Ray& ray, Hit hit) const {
  if (!has_loose()) return hit;
  const Hit nearer = BvhTracer{*loose_}.closest({ray.origin, ray.direction, hit.distance});
  return nearer.found() ? nearer : hit;
}

bool EmbreeTracer::meets_loose(const Ray& ray) const {
  return has_loose() && BvhTracer{*loose_}.blocked(ray);
}

Hit EmbreeTracer::closest(const Ray& ray) const {
  RTCRayHit query{embree_ray(ray), {}};
  query.hit.primID = query.hit.geomID = kNone;
  embree_query(scene_.get(), &query);
  return or_loose(ray, overlaps_.settle(ray, {query.ray.tfar, query.hit.primID}));
}

bool EmbreeTracer::blocked(const Ray& ray) const {
  RTCRay query = embree_ray(ray);
  embree_query(scene_.get(), &query);
  return query.tfar < 0 || meets_loose(ray);
}

void EmbreeTracer::closest(const Ray* rays, size_t count, Hit* hits) const {
  for (size_t first = 0; first < count; first += kPacketSize) {
    const size_t lanes = std::min(kPacketSize, count - first);
    RTCRayHit16 packet;
    alignas(64) int valid[kPacketSize];
    fill_packet(rays + first, lanes, packet.ray, valid);
    std::fill_n(packet.hit.primID, kPacketSize, kNone);
    std::fill_n(packet.hit.geomID, kPacketSize, kNone);
    embree_query(valid, scene_.get(), &packet);
    for (size_t lane = 0; lane < lanes; ++lane) {
      const Ray& ray = rays[first + lane];
      hits[first + lane] = or_loose(ray, overlaps_.settle(ray, {packet.ray.tfar[lane], packet.hit.primID[lane]}));
    }
  }
}

void EmbreeTracer::blocked(const Ray* rays, size_t count, bool* blocked) const {
  for (size_t first = 0; first < count; first += kPacketSize) {
    const size_t lanes = std::min(kPacketSize, count - first);
    RTCRay16 packet;
    alignas(64) int valid[kPacketSize];
    fill_packet(rays + first, lanes, packet, valid);
    embree_query(valid, scene_.get(), &packet);
    for (size_t lane = 0; lane < lanes; ++lane)
      blocked[first + lane] = packet.tfar[lane] < 0 || meets_loose(rays[first + lane]);
  }
}

const char* embree_instruction_set() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl")) return "avx512";
  if (__builtin_cpu_supports("avx2")) return "avx2";
  return __builtin_cpu_supports("avx") ? "avx" : "sse";
#else
  return "neon";
#endif
}

}  // namespace rfsim
