/*
 * One Vulkan frame without a window, which has RenderDoc record it as scene_capture.rdc. It reads
 * its shaders from the current folder; vulkan.py has their sources, and lists what is drawn.
 */
#include <dlfcn.h>
#include <renderdoc_app.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

/* One of lavapipe's tiles. With more, most of the time of a draw goes to the one before it. */
#define SIZE 64
#define FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define LONGEST_SHADER_WORDS 4096

/* A pointer to a Vulkan structure with its sType. */
#define INFO(type, name, ...) (&(type){ VK_STRUCTURE_TYPE_##name, __VA_ARGS__ })
#define CHECK(call) check((call) == VK_SUCCESS, #call)
#define EXTENSION(name) ((PFN_##name)vkGetInstanceProcAddr(instance, #name))

static const VkImageSubresourceRange whole_image = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 };
static const VkRect2D area = { .extent = { SIZE, SIZE } };

static VkInstance instance;
static VkDevice device;
static VkCommandBuffer commands;
static VkPipelineLayout layout;

static void
check(int holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "failed: %s\n", what);
	exit(1);
}

static void
open_device(void)
{
	const char *labels = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
	VkPhysicalDevice gpu;

	CHECK(vkCreateInstance(INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO,
				    .pApplicationInfo = INFO(VkApplicationInfo, APPLICATION_INFO,
							     .apiVersion = VK_API_VERSION_1_3),
				    .enabledExtensionCount = 1, .ppEnabledExtensionNames = &labels),
			       NULL, &instance));
	CHECK(vkEnumeratePhysicalDevices(instance, &(uint32_t){ 1 }, &gpu));

	const VkDeviceQueueCreateInfo *queue =
		INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
		     .pQueuePriorities = &(float){ 1 });
	const void *features =
		INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
		     .dynamicRendering = VK_TRUE);

	CHECK(vkCreateDevice(gpu,
			     INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, features,
				  .queueCreateInfoCount = 1, .pQueueCreateInfos = queue),
			     NULL, &device));
}

static void
begin_commands(void)
{
	VkCommandPool pool;

	CHECK(vkCreateCommandPool(device, INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO),
				  NULL, &pool));
	CHECK(vkAllocateCommandBuffers(device,
				       INFO(VkCommandBufferAllocateInfo,
					    COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
					    .commandBufferCount = 1),
				       &commands));
	CHECK(vkBeginCommandBuffer(commands,
				   INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO)));
}

static void
submit_commands(void)
{
	VkQueue queue;

	CHECK(vkEndCommandBuffer(commands));
	vkGetDeviceQueue(device, 0, 0, &queue);
	CHECK(vkQueueSubmit(queue, 1,
			    INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1,
				 .pCommandBuffers = &commands),
			    VK_NULL_HANDLE));
	CHECK(vkQueueWaitIdle(queue));
}

static VkImageView
make_image(VkImageUsageFlags usage)
{
	VkImage image;
	VkMemoryRequirements needs;
	VkDeviceMemory memory;
	VkImageView view;

	CHECK(vkCreateImage(device,
			    INFO(VkImageCreateInfo, IMAGE_CREATE_INFO,
				 .imageType = VK_IMAGE_TYPE_2D, .format = FORMAT,
				 .extent = { SIZE, SIZE, 1 }, .mipLevels = 1, .arrayLayers = 1,
				 .samples = VK_SAMPLE_COUNT_1_BIT, .usage = usage),
			    NULL, &image));
	vkGetImageMemoryRequirements(device, image, &needs);
	CHECK(vkAllocateMemory(
		device,
		INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size),
		NULL, &memory));
	CHECK(vkBindImageMemory(device, image, memory, 0));
	CHECK(vkCreateImageView(device,
				INFO(VkImageViewCreateInfo, IMAGE_VIEW_CREATE_INFO, .image = image,
				     .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = FORMAT,
				     .subresourceRange = whole_image),
				NULL, &view));
	vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
			     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
			     INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER,
				  .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image,
				  .subresourceRange = whole_image));
	return view;
}

static VkDescriptorSet
make_descriptor_set(VkDescriptorType type)
{
	const VkDescriptorSetLayoutBinding binding = { 0, type, 1, VK_SHADER_STAGE_FRAGMENT_BIT };
	VkDescriptorSetLayout set_layout;
	VkDescriptorPool pool;
	VkDescriptorSet set;

	CHECK(vkCreateDescriptorSetLayout(device,
					  INFO(VkDescriptorSetLayoutCreateInfo,
					       DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
					       .pBindings = &binding),
					  NULL, &set_layout));
	CHECK(vkCreatePipelineLayout(device,
				     INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
					  .setLayoutCount = 1, .pSetLayouts = &set_layout),
				     NULL, &layout));
	CHECK(vkCreateDescriptorPool(device,
				     INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO,
					  .maxSets = 1, .poolSizeCount = 1,
					  .pPoolSizes = &(VkDescriptorPoolSize){ type, 1 }),
				     NULL, &pool));
	CHECK(vkAllocateDescriptorSets(device,
				       INFO(VkDescriptorSetAllocateInfo,
					    DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool,
					    .descriptorSetCount = 1, .pSetLayouts = &set_layout),
				       &set));
	return set;
}

static void
bind_texture(void)
{
	const VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
	VkDescriptorSet set = make_descriptor_set(type);
	VkDescriptorImageInfo texture = { .imageView = make_image(VK_IMAGE_USAGE_SAMPLED_BIT),
					  .imageLayout = VK_IMAGE_LAYOUT_GENERAL };

	CHECK(vkCreateSampler(device,
			      INFO(VkSamplerCreateInfo, SAMPLER_CREATE_INFO,
				   .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR),
			      NULL, &texture.sampler));
	vkUpdateDescriptorSets(device, 1,
			       INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = set,
				    .descriptorCount = 1, .descriptorType = type,
				    .pImageInfo = &texture),
			       0, NULL);
	vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, &set, 0,
				NULL);
}

static VkPipelineShaderStageCreateInfo
load_shader(const char *path, VkShaderStageFlagBits stage)
{
	uint32_t code[LONGEST_SHADER_WORDS];
	FILE *file = fopen(path, "rb");
	VkShaderModule module;

	check(file != NULL, path);

	size_t size = fread(code, 1, sizeof(code), file);

	fclose(file);
	CHECK(vkCreateShaderModule(device,
				   INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO,
					.codeSize = size, .pCode = code),
				   NULL, &module));
	return *INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
		     .stage = stage, .module = module, .pName = "main");
}

/* With NULL the pipeline has no fragment shader. */
static void
bind_shader(const char *fragment)
{
	VkPipelineShaderStageCreateInfo stages[2] = { load_shader("cover.vert.spv",
								  VK_SHADER_STAGE_VERTEX_BIT) };
	const VkGraphicsPipelineCreateInfo *description = INFO(
		VkGraphicsPipelineCreateInfo, GRAPHICS_PIPELINE_CREATE_INFO,
		INFO(VkPipelineRenderingCreateInfo, PIPELINE_RENDERING_CREATE_INFO,
		     .colorAttachmentCount = 1, .pColorAttachmentFormats = &(VkFormat){ FORMAT }),
		.stageCount = fragment ? 2 : 1, .pStages = stages, .layout = layout,
		.pVertexInputState = INFO(VkPipelineVertexInputStateCreateInfo,
					  PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
		.pInputAssemblyState = INFO(VkPipelineInputAssemblyStateCreateInfo,
					    PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
					    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST),
		.pViewportState = INFO(VkPipelineViewportStateCreateInfo,
				       PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1,
				       .pViewports = &(VkViewport){ 0, 0, SIZE, SIZE, 0, 1 },
				       .scissorCount = 1, .pScissors = &area),
		.pRasterizationState =
			INFO(VkPipelineRasterizationStateCreateInfo,
			     PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1),
		.pMultisampleState = INFO(VkPipelineMultisampleStateCreateInfo,
					  PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
					  .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
		.pColorBlendState =
			INFO(VkPipelineColorBlendStateCreateInfo,
			     PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,
			     .pAttachments = &(VkPipelineColorBlendAttachmentState){
				     .colorWriteMask = fragment ? 0xf : 0 }));
	VkPipeline pipeline;

	if (fragment)
		stages[1] = load_shader(fragment, VK_SHADER_STAGE_FRAGMENT_BIT);
	CHECK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, description, NULL, &pipeline));
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
}

static void
dispatch(const char *shader)
{
	VkPipeline pipeline;

	CHECK(vkCreateComputePipelines(
		device, VK_NULL_HANDLE, 1,
		INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO,
		     .stage = load_shader(shader, VK_SHADER_STAGE_COMPUTE_BIT), .layout = layout),
		NULL, &pipeline));
	vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
	vkCmdDispatch(commands, 1, 1, 1);
}

static void
begin_label(const char *name)
{
	PFN_vkCmdBeginDebugUtilsLabelEXT begin = EXTENSION(vkCmdBeginDebugUtilsLabelEXT);

	begin(commands, INFO(VkDebugUtilsLabelEXT, DEBUG_UTILS_LABEL_EXT, .pLabelName = name));
}

static void
end_label(void)
{
	PFN_vkCmdEndDebugUtilsLabelEXT end = EXTENSION(vkCmdEndDebugUtilsLabelEXT);

	end(commands);
}

static void
draw_twice(const char *label, const char *fragment)
{
	begin_label(label);
	bind_shader(fragment);
	vkCmdDraw(commands, 3, 1, 0, 0);
	vkCmdDraw(commands, 3, 1, 0, 0);
	end_label();
}

static void
draw_scene(void)
{
	const VkRenderingAttachmentInfo *target =
		INFO(VkRenderingAttachmentInfo, RENDERING_ATTACHMENT_INFO,
		     .imageView = make_image(VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
		     .imageLayout = VK_IMAGE_LAYOUT_GENERAL);

	bind_texture();
	dispatch("wind.comp.spv");
	begin_label("beach");
	vkCmdBeginRendering(commands, INFO(VkRenderingInfo, RENDERING_INFO, .renderArea = area,
					   .layerCount = 1, .colorAttachmentCount = 1,
					   .pColorAttachments = target));
	draw_twice("depth", NULL);
	draw_twice("sky", "sky.frag.spv");
	draw_twice("water, \"deep\"", "water.frag.spv");
	draw_twice("sand", "sand.frag.spv");
	vkCmdEndRendering(commands);
	end_label();
}

int
main(void)
{
	void *library = dlopen("librenderdoc.so", RTLD_NOW);
	RENDERDOC_API_1_1_2 *recorder;

	check(library != NULL, "librenderdoc.so");

	pRENDERDOC_GetAPI get_api = (pRENDERDOC_GetAPI)dlsym(library, "RENDERDOC_GetAPI");

	check(get_api(eRENDERDOC_API_Version_1_1_2, (void **)&recorder), "RENDERDOC_GetAPI");
	recorder->SetCaptureFilePathTemplate("./scene");
	open_device();
	recorder->StartFrameCapture(NULL, NULL);
	begin_commands();
	draw_scene();
	submit_commands();
	return !recorder->EndFrameCapture(NULL, NULL);
}
