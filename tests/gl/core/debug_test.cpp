// KHR_debug: messages, filters, groups and labels.
#include <array>

#include "gl/fixture.hpp"

namespace tepui::test {
namespace {

class Debug : public GlTest {
protected:
    void SetUp() override {
        GlTest::SetUp();
        glEnable(GL_DEBUG_OUTPUT);
    }

    static void insert(GLuint id, const char* text, GLenum severity = GL_DEBUG_SEVERITY_HIGH) {
        glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, id, severity, -1, text);
    }

    static std::vector<std::string> take_log() {
        std::vector<std::string> texts;
        std::array<char, 256> text = {};
        while (glGetDebugMessageLog(1, text.size(), nullptr, nullptr, nullptr, nullptr, nullptr, text.data()))
            texts.emplace_back(text.data());
        return texts;
    }
};

TEST_F(Debug, AnErrorNamesItsFunctionAndCause) {
    std::string seen;
    glDebugMessageCallback(
        [](GLenum, GLenum type, GLuint, GLenum, GLsizei length, const GLchar* text, const void* user) {
            EXPECT_EQ(type, GLenum{GL_DEBUG_TYPE_ERROR});
            static_cast<std::string*>(const_cast<void*>(user))->assign(text, length);
        },
        &seen);
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glScissor(0, 0, -1, 0));
    EXPECT_EQ(seen, "glScissor: the size is negative");
    EXPECT_EQ(get_integer(GL_DEBUG_LOGGED_MESSAGES), 0);
}

TEST_F(Debug, AGroupHasItsOwnFilters) {
    const GLuint muted = 7;
    insert(1, "low severity is off at first", GL_DEBUG_SEVERITY_LOW);
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "group");
    glDebugMessageControl(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, GL_DONT_CARE, 1, &muted,
                          GL_FALSE);
    insert(muted, "muted");
    insert(8, "inside");
    glPopDebugGroup();
    insert(muted, "outside");
    EXPECT_EQ(take_log(), (std::vector<std::string>{"group", "inside", "group", "outside"}));
    EXPECT_GL_ERROR(GL_STACK_UNDERFLOW, glPopDebugGroup());
}

TEST_F(Debug, TheLogAndTheStackAreBounded) {
    const GLint depth = get_integer(GL_MAX_DEBUG_GROUP_STACK_DEPTH);
    for (GLint i = 1; i < depth; ++i)
        glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, 0, "");
    EXPECT_GL_ERROR(GL_STACK_OVERFLOW, glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, 0, ""));
    const GLint capacity = get_integer(GL_MAX_DEBUG_LOGGED_MESSAGES);
    for (GLint i = 0; i <= capacity; ++i)
        insert(0, "filler");
    EXPECT_EQ(get_integer(GL_DEBUG_LOGGED_MESSAGES), capacity);
    const std::string too_long(get_integer(GL_MAX_DEBUG_MESSAGE_LENGTH), 'x');
    EXPECT_GL_ERROR(GL_INVALID_VALUE, insert(0, too_long.c_str()));
}

TEST_F(Debug, AMessageThatDoesNotFitStaysInTheLog) {
    insert(0, "four");
    std::array<char, 4> text = {};
    EXPECT_EQ(glGetDebugMessageLog(1, text.size(), nullptr, nullptr, nullptr, nullptr, nullptr, text.data()),
              0U);
    EXPECT_EQ(get_integer(GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH), 5);
}

TEST_F(Debug, ALabelIsCutToFit) {
    const GLuint buffer = make_buffer(GL_ARRAY_BUFFER, quad_corners);
    glObjectLabel(GL_BUFFER, buffer, -1, "corners");
    std::array<char, 4> text = {};
    GLsizei length = 0;
    glGetObjectLabel(GL_BUFFER, buffer, text.size(), &length, text.data());
    EXPECT_STREQ(text.data(), "cor");
    glGetObjectLabel(GL_BUFFER, buffer, 0, &length, nullptr);
    EXPECT_EQ(length, 7);
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glObjectLabel(GL_BUFFER, buffer + 1, -1, "none"));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glObjectPtrLabel(&length, -1, "not a sync"));
}

} // namespace
} // namespace tepui::test
