extends SceneTree
# Draws the views in forest.json as MultiMeshes or scenes, and saves the arrays of meshes.


func _initialize():
	var job = JSON.parse_string(FileAccess.get_file_as_string("res://forest.json"))
	RenderingServer.directional_shadow_atlas_set_size(4096, true)
	for name in job.views:
		var view = stage(job.views[name])
		root.add_child(view)
		for _frame in 2:
			await RenderingServer.frame_post_draw
		view.get_texture().get_image().save_png("res://shots/%s.png" % name)
		view.render_target_update_mode = SubViewport.UPDATE_DISABLED
	var arrays = {}
	for path in job.meshes:
		arrays[path] = corners(load("res://" + path))
	FileAccess.open("res://shots/arrays.json", FileAccess.WRITE).store_string(JSON.stringify(arrays))
	quit()


func vector(values):
	return Vector3(values[0], values[1], values[2])


# For each corner: position, normal, tangent and sign, two UVs, colour, and a third UV.
func corners(mesh):
	if mesh is PackedScene:
		var scene = mesh.instantiate()
		mesh = scene.get_node("PivotMesh").mesh
		scene.free()
	var rows = []
	for surface in mesh.get_surface_count():
		var arrays = mesh.surface_get_arrays(surface)
		for i in arrays[Mesh.ARRAY_INDEX]:
			var p = arrays[Mesh.ARRAY_VERTEX][i]
			var n = arrays[Mesh.ARRAY_NORMAL][i]
			var t = Array(arrays[Mesh.ARRAY_TANGENT].slice(4 * i, 4 * i + 4))
			var u = arrays[Mesh.ARRAY_TEX_UV][i]
			var w = arrays[Mesh.ARRAY_TEX_UV2][i]
			var c = arrays[Mesh.ARRAY_COLOR][i] if arrays[Mesh.ARRAY_COLOR] else Color.WHITE
			var third = Array(arrays[Mesh.ARRAY_CUSTOM0].slice(2 * i, 2 * i + 2))
			rows.append([p.x, p.y, p.z, n.x, n.y, n.z] + t + [u.x, u.y, w.x, w.y, c.r, c.g, c.b] + third)
	return rows


func stage(shot):
	var view = SubViewport.new()
	view.size = Vector2i(shot.pixels[0], shot.pixels[1])
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var camera = Camera3D.new()
	camera.set_orthogonal(shot.height, 0.1, shot.far)
	camera.position = vector(shot.camera)
	camera.rotation_degrees.x = shot.pitch
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color.WHITE
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.environment.ambient_light_energy = 0.05 if shot.sun else 1.0
	view.add_child(camera)
	if shot.sun:
		var sun = DirectionalLight3D.new()
		sun.rotation_degrees.x = -55
		sun.shadow_enabled = true
		sun.directional_shadow_mode = DirectionalLight3D.SHADOW_ORTHOGONAL
		view.add_child(sun)
		var ground = MeshInstance3D.new()
		ground.mesh = PlaneMesh.new()
		ground.mesh.size = Vector2(200, 200)
		view.add_child(ground)
	var loaded = load("res://" + shot.file)
	view.add_child(loaded.instantiate() if loaded is PackedScene else forest(loaded, shot))
	return view


func forest(mesh, shot):
	for surface in mesh.get_surface_count():
		for key in shot.parameters:
			mesh.surface_get_material(surface).set_shader_parameter(key, shot.parameters[key])
	var node = MultiMeshInstance3D.new()
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.mesh = mesh
	node.multimesh.instance_count = shot.places.size()
	for i in shot.places.size():
		node.multimesh.set_instance_transform(i, Transform3D(Basis(), vector(shot.places[i])))
	return node
