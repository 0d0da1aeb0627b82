// A program's resources as GL reports them. The interface queries and the older ones both stand on this.
#pragma once

#include "gl/program/objects.hpp"

namespace tepui::gl {

// One interface of a program. It is empty if the program isn't linked.
class ResourceList {
public:
    ResourceList(const Program& program, glsl::Interface interface);

    GLint count() const { return static_cast<GLint>(resources_.size()); }
    GLint longest_name() const; // with its terminator
    GLint most_members() const;

    GLuint index_of(const GLchar* name) const;
    // -1 for a name that has no location.
    GLint location_of(const GLchar* name) const;
    GLint blend_index_of(const GLchar* name) const;

    // Raises the error for a bad index. The rest take only good ones.
    bool check_index(Context& ctx, GLuint index) const;
    std::string_view name(GLuint index) const;
    // Any property with one value, of those that the interface has.
    GLint property(GLuint index, GLenum property) const;
    std::span<const uint32_t> members(GLuint index) const;

private:
    FoundResource find(const GLchar* name) const;

    const Installation* installed_;
    glsl::Interface interface_;
    std::span<const glsl::Resource> resources_;
};

// The counts and lengths of glGetProgramiv. Raises the error for any other `pname`.
std::optional<GLint> interface_summary(Context& ctx, const Program& program, GLenum pname);

} // namespace tepui::gl
