#include <fmt/core.h>

#include <random>

#include "base/files.hpp"
#include "base/text.hpp"
#include "geometry/import/mesh_file.hpp"
#include "io/geo/gltf.hpp"
#include "rfsim/job.hpp"
#include "tests/input/loading.hpp"

namespace rfsim::test {
namespace {

using MeshFile = SceneFolder;

constexpr char kTriangleObj[] = "v 0 0 0\nv 2 0 0\nv 0 3 0\nf 1 2 3\n";

constexpr char kTriangleStl[] =
    "solid t\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 3 0\nendloop\nendfacet\nendsolid "
    "t\n";

/// A wall 2 m long and 3 m high, in centimetres, moved 1 m along x by its node.
constexpr char kWallCollada[] = R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="9">0 0 0 200 0 0 0 0 300</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node name="wall"><translate>100 0 0</translate>
<instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>)";

/// The same wall in metres with Y up, moved 1 m along x by one node and doubled by its parent.
constexpr char kWallGltf[] = R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
"nodes": [{"children": [1], "scale": [2, 2, 2]}, {"mesh": 0, "translation": [1, 0, 0]}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}], "materials": [{"name": "Brick.002"}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
"bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": "wall.bin"}]})";

/// The same wall as for COLLADA, with Y up.
constexpr char kWallFbx[] = R"(; FBX 7.4.0 project file
FBXHeaderExtension: {
  FBXVersion: 7400
}
GlobalSettings: {
  Properties70: {
    P: "UpAxis", "int", "Integer", "",1
    P: "FrontAxis", "int", "Integer", "",2
    P: "CoordAxis", "int", "Integer", "",0
    P: "UnitScaleFactor", "double", "Number", "",1
  }
}
Objects: {
  Geometry: 1, "Geometry::g", "Mesh" {
    Vertices: *9 {
      a: 0,0,0,200,0,0,0,300,0
    }
    PolygonVertexIndex: *3 {
      a: 0,1,-3
    }
  }
  Model: 2, "Model::wall", "Mesh" {
    Version: 232
    Properties70: {
      P: "Lcl Translation", "Lcl Translation", "", "A",100,0,0
    }
  }
}
Connections: {
  C: "OO",2,0
  C: "OO",1,2
}
)";

std::string wall_buffer(float top) {
  const float corners[] = {0, 0, 0, 2, 0, 0, 0, top, 0};
  return {reinterpret_cast<const char*>(corners), sizeof corners};
}

Mesh far_box() {
  Mesh mesh;
  mesh.add_box({690000.37, 5334000.81, 0}, {690010.38, 5334020.82, 15}, 0);
  return mesh;
}

TEST_F(MeshFile, PlyAndObjKeepDoublePrecision) {
  const Mesh box = far_box();
  for (const Model& model : {parse_obj(obj_text(box), "box"), parse_ply(ply_bytes(box, "ascii"), "box"),
                             parse_ply(ply_bytes(box, "binary_little_endian"), "box"),
                             parse_ply(ply_bytes(box, "binary_big_endian"), "box")}) {
    EXPECT_TRUE(model.mesh.vertices == box.vertices);
    EXPECT_EQ(model.mesh.triangles, box.triangles);
  }
}

TEST_F(MeshFile, ObjTakesConcaveFacesRelativeIndicesAndMaterialNames) {
  folder.write("a.obj",
               "mtllib absent.mtl\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\n"
               "usemtl mat-itu_brick.001\nf 1/1/1 2//1 3 \\\n 4 5 6\n"
               "o Roof_7\nusemtl red\nv 0 0 5\nv 2,0 0 5\nv 0 1 5\nf -3 -2 -1 # a roof\no Shed\nf 1 2 7\n");
  const Scene scene = load_geometry("{file: a.obj, up: z, materials: {'roof*': metal, 'Door': wood}}");
  EXPECT_DOUBLE_EQ(area_of(made_of(scene, "brick")), 3);
  EXPECT_DOUBLE_EQ(area_of(made_of(scene, "metal")), 1);
  EXPECT_EQ(made_of(scene, "concrete").triangles.size(), 1U);
  EXPECT_THAT(warnings_of(scene), HasSubstr("('red') are taken as concrete"));
  EXPECT_THAT(warnings_of(scene), HasSubstr("'Door' is used for no part"));
}

TEST_F(MeshFile, IsScaledThenTurnedClockwiseThenMoved) {
  folder.write("a.stl", kTriangleStl);
  const Box<double> bounds = load_geometry("{file: a.stl, scale: 2, rotation: 90, offset: [10, 0, 1]}").mesh->bounds();
  expect_near(bounds.min, {10, -4, 1});
  expect_near(bounds.max, {16, 0, 1});
}

TEST_F(MeshFile, ColladaFbxAndGltfBringTheirNodesUnitsAndUpAxis) {
  folder.write("z.dae", kWallCollada);
  folder.write("y.dae", replace_all(replace_all(kWallCollada, "Z_UP", "Y_UP"), "0 0 300", "0 300 0"));
  folder.write("y.fbx", kWallFbx);
  std::string z_up = replace_all(replace_all(kWallFbx, "0,300,0", "0,0,300"), "\"\",2\n",
                                 "\"\",1\n P: \"FrontAxisSign\", \"int\", \"Integer\", \"\",-1\n");
  folder.write("z.fbx", z_up.replace(z_up.find("\"\",1"), 4, "\"\",2"));
  for (const char* item : {"{file: z.dae}", "{file: y.dae}", "{file: y.fbx}", "{file: z.fbx}"}) {
    SCOPED_TRACE(item);
    const Box<double> bounds = load_geometry(item).mesh->bounds();
    expect_near(bounds.min, {1, 0, 0}, 1e-6);
    expect_near(bounds.max, {3, 0, 3}, 1e-6);
  }
  folder.write("wall.gltf", kWallGltf);
  folder.write("wall.bin", wall_buffer(3));
  const Box<double> bounds = made_of(load_geometry("{file: wall.gltf}"), "brick").bounds();
  expect_near(bounds.min, {2, 0, 0});
  expect_near(bounds.max, {6, 0, 6});
}

TEST_F(MeshFile, DamageIsAnErrorThatNamesTheFile) {
  Mesh not_a_number = far_box(), beyond = far_box();
  not_a_number.vertices[2].y = NAN;
  beyond.triangles[3][1] = 99;
  const std::string ply = ply_bytes(far_box(), "binary_little_endian");
  struct Damage {
    std::string name, bytes, message;
  };
  folder.write("wall.bin", wall_buffer(NAN));
  for (const Damage& damage : std::vector<Damage>{
           {"a.obj", "", "the file is empty"},
           {"a.obj", "v 0 0 0\n", "no faces"},
           {"a.obj", "v 0 0 0\nv 1 0", ":2: a vertex needs three"},
           {"a.obj", obj_text(not_a_number), ":3: the coordinate 'nan' is not a number"},
           {"a.obj", obj_text(beyond), "the face uses vertex '100'"},
           {"a.obj", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
           {"a.ply", ply.substr(0, ply.size() - 5), "cut short"},
           {"a.ply", replace_all(ply, "element vertex ", "element vertex 40000000"), "cut short"},
           {"a.ply", ply_bytes(not_a_number, "binary_little_endian"), "vertex 2 is not a number"},
           {"a.ply", ply_bytes(beyond, "ascii"), "uses vertex 99, but there are"},
           {"a.stl", replace_all(kTriangleStl, "2 0 0", "nan 0 0"), "not a number"},
           {"a.stl", std::string(80, ' ') + "\xFF\xFF\xFF\x7F" + std::string(50, '\0'), "cannot be read"},
           {"a.dae", replace_all(kWallCollada, "<p>0 1 2", "<p>0 1 99999"), "cannot be read"},
           {"a.dae", replace_all(kWallCollada, "<instance_geometry", "<instance_node url=\"#s\"/><instance_geometry"),
            "cannot be read"},
           {"a.gltf", kWallGltf, "not a number"},
           {"a.gltf", replace_all(kWallGltf, "\"count\": 3", "\"count\": 3000000"), "cannot be read"},
           {"a.fbx", std::string("Kaydara FBX Binary  \0\x1A\0", 23) + std::string(40, '\xE8'), "cannot be read"},
           {"a.docx", kTriangleObj, "unknown kind of file"}}) {
    EXPECT_THAT(file_error(damage.name, damage.bytes),
                testing::AllOf(HasSubstr(damage.name), HasSubstr(damage.message)));
  }
}

TEST_F(MeshFile, AGlbCutShortAnywhereIsAnError) {
  write_gltf(folder.path() / "whole.glb", load_geometry("{box: {min: [0, 0, 0], max: [1, 2, 3]}}"));
  const std::string whole = read_bytes(folder.path() / "whole.glb", 1 << 20);
  for (size_t size = 1; size < whole.size(); size += whole.size() / 12)
    EXPECT_THAT(file_error("cut.glb", whole.substr(0, size)), HasSubstr("cut.glb: ")) << size;
}

TEST_F(MeshFile, AnExportKeepsTheGroundLevelAndTheDefaultMap) {
  const std::string rest = "frequency: 1 GHz\ntransmitters: [{position: {x: 0, y: 0, height: 9}}]\nmap: {}\n";
  export_geometry(load(rest + "geometry: [{box: {min: [5, 5, 40], max: [25, 15, 50]}}, {ground: {z: 40}}]"),
                  folder.path() / "a.glb");
  const Scene scene = load(rest + "geometry: [{file: a.glb}]");
  EXPECT_EQ(scene.transmitters[0].position.z, 49);
  EXPECT_EQ(scene.map.value().height_m, 41.5);
  EXPECT_EQ(scene.map.value().corner_x, 5);
  EXPECT_EQ(scene.map.value().columns, 20U);
}

TEST_F(MeshFile, MapsFollowTheUnevenGroundOfAMeshOnRequest) {
  folder.write("hill.obj",
               "o Land\nv -100 -100 -10\nv 100 -100 10\nv 100 100 10\nv -100 100 -10\nf 1 2 3 4\n"
               "o Roof\nv 40 -5 20\nv 60 -5 20\nv 50 9 20\nf 5 6 7\n");
  EXPECT_THAT(warnings_of(load_geometry("{file: hill.obj}")), HasSubstr("ground_parts: 'Land'"));
  const Scene scene = load_geometry("{file: hill.obj, material: brick, ground_parts: land}");
  EXPECT_EQ(warnings_of(scene), "");
  EXPECT_NEAR(scene.terrain->height_at(50, 0), 5, 1e-9);
  EXPECT_THAT(input_error([&] { static_cast<void>(load_geometry("{file: hill.obj, ground_parts: soil}")); }),
              HasSubstr("the names are Land, Roof"));
}

TEST_F(MeshFile, ATownWithoutGroundIsWarnedOf) {
  Mesh town;
  for (const double corner : {-150.0, 150.0}) town.add_box({corner, corner, 0}, {corner + 30, corner + 30, 20}, 0);
  folder.write("town.obj", obj_text(town));
  const std::string item = "{file: town.obj, material: brick}";
  EXPECT_THAT(warnings_of(load_geometry(item)), HasSubstr("seems to have no ground"));
  EXPECT_EQ(warnings_of(load_geometry(item + ", {ground: false}")), "");
  EXPECT_THAT(heights_at(*load_geometry(item + ", {ground: true}").mesh, 0, 9), testing::ElementsAre(0));
}

TEST(Polygons, AreFilledExactlyWhateverTheirShapeAndHoles) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Mesh mesh;
    std::vector<std::vector<uint32_t>> rings;
    const auto add_star = [&](Vec3d center, double least, double most) {
      const uint32_t corners = 8 + random() % 20;
      const double sense = random() % 2 == 0 ? 1 : -1;
      std::vector<uint32_t>& ring = rings.emplace_back();
      for (uint32_t i = 0; i < corners; ++i) {
        const double angle = sense * 2 * kPi<double> * i / corners;
        const double radius = std::uniform_real_distribution(least, most)(random);
        ring.push_back(static_cast<uint32_t>(mesh.vertices.size()));
        mesh.vertices.push_back(center + Vec3d{std::cos(angle), std::sin(angle), 0} * radius);
      }
      double area = 0;
      for (uint32_t i = 0; i < corners; ++i)
        area += cross(mesh.vertices[ring[i]], mesh.vertices[ring[(i + 1) % corners]]).z / 2;
      return std::abs(area);
    };
    double area = add_star({}, 30, 90);
    for (int hole = 0; hole < trial % 5; ++hole)
      area -= add_star({hole % 2 * 20.0 - 10, hole < 2 ? -10.0 : 10.0, 0}, 2, 9);
    add_polygon(mesh, rings, 0, {});
    ASSERT_NEAR(area_of(mesh), area, 1e-8) << trial;
  }
}

}  // namespace
}  // namespace rfsim::test
