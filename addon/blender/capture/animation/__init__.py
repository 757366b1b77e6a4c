"""The one sampler of animation, for every format.

`influences` finds what makes a thing change. A channel (`channel`, `motions`, `values`) reads one
thing on a frame, and makes tracks of its readings. `sampler` plays actions and the timeline for the
channels, in the `sampling_scene`. `clips` joins the steps.
"""
