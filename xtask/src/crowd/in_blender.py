"""The crowd of crowd.stride, made with what Blender comes with, and exported as GLB.

Its last arguments are CHARACTER CLIP SPEED ACTORS OUTPUT, where SPEED is the clip's own in metres a second. Each actor
follows a circle, is dropped onto the hills, and plays the clip at the rate that suits its speed. No foot is planted.
"""

import math
import random
import sys

import bpy

FPS = 30
SECONDS = 10


def hills() -> bpy.types.Object:
    """Three trains of waves, 25 m long and together 2 m high, under the widest circle."""
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=100, y_subdivisions=100, size=125)
    ground = bpy.context.object
    for vertex in ground.data.vertices:
        across = (vertex.co.x * math.cos(angle) + vertex.co.y * math.sin(angle) for angle in (0, 1, 2))
        vertex.co.z = sum(math.sin(math.tau * distance / 25) for distance in across) / 3
    return ground


def carrier(number: int, speed: float, ground: bpy.types.Object) -> bpy.types.Object:
    """An empty that goes round a circle, on the ground."""
    radius = 10 + number % 50
    bpy.ops.curve.primitive_bezier_circle_add(radius=radius)
    circle = bpy.context.object
    circle.data.resolution_u = 128
    circle.data.path_duration = frames_a_lap = 1000

    empty = bpy.data.objects.new(f"walker{number}", None)
    bpy.context.collection.objects.link(empty)
    following = empty.constraints.new("FOLLOW_PATH")
    following.target, following.use_curve_follow, following.forward_axis = circle, True, "TRACK_NEGATIVE_Y"
    per_metre = -frames_a_lap / (math.tau * radius)
    following.driver_add("offset").driver.expression = f"{per_metre} * ({7 * number} + {speed / FPS} * frame)"
    dropping = empty.constraints.new("SHRINKWRAP")
    dropping.target, dropping.shrinkwrap_type, dropping.use_project_opposite = ground, "PROJECT", True
    dropping.project_axis, dropping.project_axis_space = "POS_Z", "WORLD"
    return empty


def copy(original: bpy.types.Object, parent: bpy.types.Object) -> bpy.types.Object:
    """Another object with the same data."""
    twin = original.copy()
    twin.parent = parent
    bpy.context.collection.objects.link(twin)
    return twin


def main(character: str, clip: str, natural_speed: float, actors: int, output: str) -> None:
    """Builds the crowd and exports it."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = FPS, 0, SECONDS * FPS
    bpy.ops.import_scene.gltf(filepath=character, disable_bone_shape=True)
    armature = next(thing for thing in scene.objects if thing.type == "ARMATURE")
    armature.animation_data_clear()
    meshes = [child for child in armature.children if child.type == "MESH"]
    ground = hills()

    exported, speeds = [ground], random.Random(0)
    for number in range(actors):
        speed = speeds.uniform(0.9, 1.4)
        body = copy(armature, carrier(number, speed, ground))
        strip = body.animation_data_create().nla_tracks.new().strips.new(clip, 0, bpy.data.actions[clip])
        strip.scale, strip.repeat = natural_speed / speed, 100
        exported += [body.parent, body, *(copy(mesh, body) for mesh in meshes)]
    for skin in (thing for thing in scene.objects if thing.type == "MESH"):
        for modifier in skin.modifiers:
            # Only bones are exported frame by frame, so Blender is spared skinning the meshes.
            modifier.object, modifier.show_viewport = skin.parent, False

    bpy.ops.object.select_all(action="DESELECT")
    for thing in exported:
        thing.select_set(True)
    bpy.ops.export_scene.gltf(
        filepath=output, use_selection=True, export_animation_mode="SCENE", export_anim_scene_split_object=False
    )


if __name__ == "__main__":
    main(sys.argv[-5], sys.argv[-4], float(sys.argv[-3]), int(sys.argv[-2]), sys.argv[-1])
