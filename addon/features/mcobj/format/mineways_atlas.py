"""Where the tiles of a Mineways atlas lie, and what they are called."""

import re

from ....core.report import Report, listed
from .atlas_images import MAX_SIDE, Layout, Tile

_USUAL_SIZES = (512, 512), (1024, 1024)  # with tiles of 16 texels
_TILES_ACROSS = 32, 64  # an atlas's width in tiles, were it not for their borders
_SMALLEST_TILE = 8
_FEW_BLOCKS = 4

# The texture in each place, with a dash where it is not known. Most were found by matching the
# faces of one world that Mineways 7 exported both ways. The rest continue a series or come from
# Mineways' list of tiles.
_PLACES = """
    grass_block_top stone dirt grass_block_side oak_planks - - bricks tnt_side tnt_top tnt_bottom
        cobweb poppy dandelion nether_portal oak_sapling
    cobblestone bedrock sand gravel oak_log oak_log_top iron_block gold_block diamond_block
        MWO_chest_top MWO_chest_side MWO_chest_front red_mushroom brown_mushroom jungle_sapling
        fire_0
    gold_ore iron_ore coal_ore bookshelf mossy_cobblestone obsidian grass_block_side_overlay grass -
        MWO_double_chest_front_left MWO_double_chest_front_right crafting_table_top furnace_front
        furnace_side dispenser_front dispenser_front_vertical
    sponge glass diamond_ore redstone_ore oak_leaves coarse_dirt stone_bricks dead_bush fern
        MWO_double_chest_back_left MWO_double_chest_back_right crafting_table_side
        crafting_table_front furnace_front_on furnace_top spruce_sapling
    white_wool spawner snow ice grass_block_snow cactus_top cactus_side cactus_bottom clay
        sugar_cane jukebox_side jukebox_top lily_pad mycelium_side mycelium_top birch_sapling
    torch oak_door_top iron_door_top ladder oak_trapdoor iron_bars farmland_moist farmland
        wheat_stage0 wheat_stage1 wheat_stage2 wheat_stage3 wheat_stage4 wheat_stage5 wheat_stage6
        wheat_stage7
    lever oak_door_bottom iron_door_bottom redstone_torch mossy_stone_bricks cracked_stone_bricks
        pumpkin_top netherrack soul_sand glowstone piston_top_sticky piston_top piston_side
        piston_bottom piston_inner melon_stem
    rail_corner black_wool gray_wool redstone_torch_off spruce_log birch_log pumpkin_side
        carved_pumpkin jack_o_lantern - - - - - - attached_melon_stem
    rail red_wool pink_wool repeater spruce_leaves red_sandstone_bottom MW_bed_feet_top
        MW_bed_head_top melon_side melon_top - - note_block - - vine
    lapis_block green_wool lime_wool repeater_on glass_pane_top MW_bed_feet_end MW_bed_feet_side
        MW_bed_head_side MW_bed_head_end jungle_log - - - - end_portal_frame_top
        end_portal_frame_side
    lapis_ore brown_wool yellow_wool powered_rail redstone_dust_line0 - enchanting_table_top - - - -
        emerald_ore tripwire_hook - end_portal_frame_eye end_stone
    sandstone_top blue_wool light_blue_wool powered_rail_on - acacia_log enchanting_table_side
        enchanting_table_bottom MW_end_portal - flower_pot birch_log_top spruce_log_top
        jungle_log_top pumpkin_stem -
    sandstone purple_wool magenta_wool detector_rail jungle_leaves chiseled_red_sandstone
        spruce_planks jungle_planks - - - - - - - -
    sandstone_bottom cyan_wool orange_wool redstone_lamp redstone_lamp_on chiseled_stone_bricks
        birch_planks anvil chipped_anvil_top MWO_ender_chest_latch MWO_ender_chest_top
        MWO_ender_chest_side MWO_ender_chest_front birch_leaves red_sandstone water_still
    nether_bricks light_gray_wool nether_wart_stage0 nether_wart_stage1 nether_wart_stage2
        chiseled_sandstone cut_sandstone anvil_top damaged_anvil_top MWO_double_chest_top_left
        MWO_double_chest_top_right beacon emerald_block coal_block comparator -
    - - - - - daylight_detector_side daylight_detector_top dropper_front dropper_front_vertical
        hay_block_side hay_block_top hopper_inside hopper_outside hopper_top redstone_block
        lava_still
    white_terracotta orange_terracotta magenta_terracotta light_blue_terracotta yellow_terracotta
        lime_terracotta pink_terracotta gray_terracotta light_gray_terracotta cyan_terracotta
        purple_terracotta blue_terracotta brown_terracotta green_terracotta red_terracotta
        black_terracotta
    terracotta quartz_block_bottom - - quartz_pillar_top quartz_pillar quartz_block_side
        quartz_block_top nether_quartz_ore - activator_rail_on - packed_ice red_sand podzol_side
        podzol_top
    sunflower_back sunflower_front sunflower_bottom sunflower_top lilac_bottom lilac_top
        tall_grass_bottom tall_grass_top large_fern_bottom large_fern_top rose_bush_bottom
        rose_bush_top peony_bottom peony_top acacia_sapling dark_oak_sapling
    blue_orchid allium azure_bluet red_tulip orange_tulip white_tulip pink_tulip oxeye_daisy -
        acacia_leaves cut_red_sandstone - red_sandstone_top acacia_log_top dark_oak_log
        dark_oak_log_top
    white_stained_glass orange_stained_glass magenta_stained_glass light_blue_stained_glass
        yellow_stained_glass lime_stained_glass pink_stained_glass gray_stained_glass
        light_gray_stained_glass cyan_stained_glass purple_stained_glass blue_stained_glass
        brown_stained_glass green_stained_glass red_stained_glass black_stained_glass
    - - - - - - - - - - - - - - - -
    acacia_planks dark_oak_planks iron_trapdoor slime_block andesite polished_andesite diorite
        polished_diorite granite - prismarine_bricks dark_prismarine prismarine - sea_lantern
        wet_sponge
    spruce_door_bottom spruce_door_top birch_door_bottom birch_door_top jungle_door_bottom
        jungle_door_top acacia_door_bottom acacia_door_top dark_oak_door_bottom dark_oak_door_top
        smooth_stone smooth_stone_slab_side end_rod - - -
    purpur_block purpur_pillar purpur_pillar_top end_stone_bricks - - - - - - command_block_front -
        command_block_side command_block_conditional - -
    repeating_command_block_side - chain_command_block_front - chain_command_block_side - - - - - -
        - - - - water_overlay
    magma - red_nether_bricks - - - - - water_flow lava_flow MWO_redstone_dust_line0_off -
        MWO_redstone_dust_dot_off MWO_redstone_dust_angled_off MWO_redstone_dust_three_way_off
        MWO_redstone_dust_four_way_off
    white_shulker_box orange_shulker_box magenta_shulker_box light_blue_shulker_box
        yellow_shulker_box lime_shulker_box pink_shulker_box gray_shulker_box light_gray_shulker_box
        cyan_shulker_box purple_shulker_box blue_shulker_box brown_shulker_box green_shulker_box
        red_shulker_box black_shulker_box
    white_glazed_terracotta orange_glazed_terracotta magenta_glazed_terracotta
        light_blue_glazed_terracotta yellow_glazed_terracotta lime_glazed_terracotta
        pink_glazed_terracotta gray_glazed_terracotta light_gray_glazed_terracotta
        cyan_glazed_terracotta purple_glazed_terracotta blue_glazed_terracotta
        brown_glazed_terracotta green_glazed_terracotta red_glazed_terracotta
        black_glazed_terracotta
    white_concrete orange_concrete magenta_concrete light_blue_concrete yellow_concrete
        lime_concrete pink_concrete gray_concrete light_gray_concrete cyan_concrete purple_concrete
        blue_concrete brown_concrete green_concrete red_concrete black_concrete
    - - - - - - - - - - - - - - - -
    - - - - - - - - shulker_side_silver - - - - - shulker_side_red -
    - - - - - - - - - - - - - - - -
    observer_back - observer_front observer_side observer_top - - dried_kelp_top dried_kelp_side -
        kelp kelp_plant sea_pickle blue_ice - tall_seagrass_top
    stripped_oak_log stripped_spruce_log stripped_birch_log stripped_jungle_log stripped_acacia_log
        stripped_dark_oak_log stripped_oak_log_top stripped_spruce_log_top stripped_birch_log_top
        stripped_jungle_log_top stripped_acacia_log_top stripped_dark_oak_log_top spruce_trapdoor
        birch_trapdoor jungle_trapdoor acacia_trapdoor
    dark_oak_trapdoor - - dead_bubble_coral_block - - tube_coral_block - bubble_coral_block - - - -
        - - -
    - - bubble_coral_fan - - - - - dead_fire_coral_fan - - - - - - -
    - - - - - wither_rose - - - - - lantern - - - -
    barrel_top barrel_side barrel_bottom - bell_top bell_side bell_bottom blast_furnace_top
        blast_furnace_side blast_furnace_front - composter_top composter_side composter_bottom - -
    campfire_fire campfire_log campfire_log_lit cartography_table_top - cartography_table_side2
        cartography_table_side3 fletching_table_top fletching_table_side fletching_table_front
        grindstone_side grindstone_pivot grindstone_round - jigsaw_bottom -
    lectern_top lectern_sides lectern_base lectern_front loom_top loom_side - loom_front
        scaffolding_top scaffolding_side scaffolding_bottom smoker_top smoker_side - smoker_front -
    smithing_table_top smithing_table_side - smithing_table_front stonecutter_top stonecutter_side -
        stonecutter_saw
"""
_NAMES = {place: name for place, name in enumerate(_PLACES.split()) if name != "-"}


def mineways_layouts(size: tuple[int, int] | None) -> list[Layout]:
    """Returns the layouts that an image of this width and height may have. None is any size."""
    if size is None:
        return [_layout(*usual, 16) for usual in _USUAL_SIZES]
    width, height = size
    sides = [width // across for across in _TILES_ACROSS if width % across == 0]
    fits = [side for side in sides if _SMALLEST_TILE <= side <= height - 2]
    return [_layout(width, height, side) for side in fits if max(size) <= 2 * MAX_SIDE]


def _layout(width: int, height: int, side: int) -> Layout:
    """Tiles lie in rows from the top left, each within a border of one texel."""
    step = side + 2
    columns, rows = range(1, width - side, step), range(1, height - side, step)
    tiles = tuple(Tile("", "", x, y, side, side) for y in rows for x in columns)
    return Layout(width, height, tiles)


def name_tiles(layout: Layout, blocks: list[tuple[str, list[int]]], report: Report) -> Layout:
    """Names the tiles in use. `blocks` has the name and the tiles of each of Mineways' materials.

    A tile whose place is not known is named after a block that shows it.
    """
    known = _NAMES if _places_fit(blocks) else {}
    guessed: dict[int, str] = {}
    for block, places in sorted(blocks, key=lambda block: (len(block[1]), len(block[0]))):
        stem = "_".join(_words(block)) or "tile"
        for place in places:
            if place not in known:
                is_clear = len(places) == 1 and stem not in guessed.values()
                guessed.setdefault(place, stem if is_clear else f"{stem}_{place}")
    if guessed:
        report.warn(
            "TILE_NAME_GUESSED",
            f"Minecraft's names for {listed(guessed.values())} are not known, so these tiles are "
            "named after their blocks; rename any that MCprep does not swap",
            len(guessed),
        )
    names = known | guessed
    tiles = (
        tile._replace(material=names.get(place, ""), texture=names.get(place, ""))
        for place, tile in enumerate(layout.tiles)
    )
    return layout._replace(tiles=tuple(tiles))


def _places_fit(blocks: list[tuple[str, list[int]]]) -> bool:
    """Tells whether the known names suit the blocks, as another version may order tiles anew."""
    agreements = [
        any(not set(_words(block)).isdisjoint(_words(name)) for name in names)
        for block, places in blocks
        if (names := [_NAMES[place] for place in places if place in _NAMES])
    ]
    return len(agreements) < _FEW_BLOCKS or 2 * sum(agreements) >= len(agreements)


def _words(name: str) -> list[str]:
    return re.findall("[a-z]+", name.lower())
