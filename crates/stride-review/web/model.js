// What `picture/page/model.rs` sends. Lengths are in metres and times in seconds.

/**
 * @typedef {object} Model
 * @property {string} name
 * @property {string} glb in Base64
 * @property {Take[]} takes
 * @property {number} first the take to begin with
 * @property {boolean} skeleton whether to begin with the bones shown
 * @property {Lens[]} cameras
 * @property {number | null} camera the one to begin by looking through
 * @property {Model} [companion] another file, to show beside it
 */

/**
 * One clip, or the rest pose of a file that has none.
 * @typedef {object} Take
 * @property {string} name
 * @property {number | null} animation its index in the GLB
 * @property {number} start
 * @property {number} end
 * @property {number} rate frames a second
 * @property {number} size the diagonal of one actor
 * @property {Subject[]} subjects all that moves and then, of several actors, each
 * @property {number | null} tile the side of the ground's squares, unless it has a pattern of its own
 * @property {number | null} floor the height of a level floor, where there is no terrain
 * @property {number[]} terrain the corners of a ground that the GLB lacks
 * @property {{ actor: string, frames: number[][] }[]} travels x, y, z and the heading's sine and cosine, evenly spaced
 * @property {Footprint[]} footprints
 * @property {Setting[]} settings
 */

/**
 * Something for the view to follow.
 * @typedef {object} Subject
 * @property {string} name
 * @property {number[][]} places evenly spaced from start to end
 * @property {number} reach the diagonal of all that the view should take in
 * @property {number[]} aim from any of `places` to the middle of all that
 */

/**
 * @typedef {object} Footprint
 * @property {number[]} place
 * @property {number[]} normal of the ground there
 * @property {number} start when the foot lands
 * @property {number} end when it leaves
 * @property {string} color in CSS
 */

/**
 * A camera of the scene, whose own settings have glTF's names.
 * @typedef {object} Lens
 * @property {string} name
 * @property {number} node its index in the GLB
 * @property {number} camera its index there too
 * @property {Partial<Record<string, number | null>>} settings
 */

/**
 * The keys of one setting of a material, a camera or a light.
 * @typedef {object} Setting
 * @property {'material' | 'camera' | 'light'} subject
 * @property {number} index
 * @property {string} path under glTF's names
 * @property {boolean} steps whether each key holds until the next
 * @property {number[]} times
 * @property {number[]} values
 */

/**
 * The value at `share` of the way through evenly spaced rows.
 * @param {number[][]} rows
 * @param {number} share
 */
export function sample(rows, share) {
  const place = Math.min(Math.max(share || 0, 0), 1) * (rows.length - 1);
  const after = rows[Math.ceil(place)];
  return rows[Math.floor(place)].map((value, column) => value + (after[column] - value) * (place % 1));
}
