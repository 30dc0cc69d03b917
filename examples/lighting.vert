#version 120
// Per-pixel lighting with a tangent-space normal map: the vertex stage.

uniform mat4 model_view_projection;
uniform vec3 light_position; // these two in the model's space
uniform vec3 eye_position;

attribute vec3 position;
attribute vec3 normal;
attribute vec4 tangent;
attribute vec2 texture_coordinate;

varying vec2 uv;
varying vec3 to_light;
varying vec3 to_eye;

void main()
{
    mat3 surface = mat3(tangent.xyz, cross(normal, tangent.xyz) * tangent.w, normal);
    to_light = (light_position - position) * surface;
    to_eye = (eye_position - position) * surface;
    uv = texture_coordinate;
    gl_Position = model_view_projection * vec4(position, 1.0);
}
